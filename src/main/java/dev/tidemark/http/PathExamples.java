package dev.tidemark.http;

import io.swagger.v3.oas.models.parameters.Parameter;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.ParameterCustomizer;
import org.springframework.core.MethodParameter;
import org.springframework.stereotype.Component;

/** Gives the path variables that many routes share the values that work on the demo. */
@Component
class PathExamples implements ParameterCustomizer {
    private static final Map<String, Object> EXAMPLES =
            Map.of("entity", "orders", "subscriber", "nightly", "run", 1, "package", 1, "replication", "shop");

    @Override
    public @Nullable Parameter customize(@Nullable Parameter parameter, MethodParameter method) {
        if (parameter != null
                && "path".equals(parameter.getIn())
                && parameter.getExample() == null
                && EXAMPLES.containsKey(parameter.getName())) {
            parameter.setExample(EXAMPLES.get(parameter.getName()));
        }
        return parameter;
    }
}
