package dev.tidemark.api.openapi;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.core.util.Json;
import io.swagger.v3.oas.annotations.media.Schema.RequiredMode;
import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.media.Schema;
import java.lang.reflect.RecordComponent;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Marks a record's field as required unless it is {@link Nullable}, or its annotation says that it has a default. */
@Component
class RequiredFields implements ModelConverter {

    @Override
    public @Nullable Schema<?> resolve(
            AnnotatedType type, ModelConverterContext context, Iterator<ModelConverter> chain) {
        Schema<?> resolved = chain.hasNext() ? chain.next().resolve(type, context, chain) : null;
        if (resolved == null || type.getType() == null) {
            return resolved;
        }
        Class<?> owner = Json.mapper().constructType(type.getType()).getRawClass();
        Schema<?> model = resolved.get$ref() == null
                ? resolved
                : context.getDefinedModels().get(resolved.get$ref().replace(Components.COMPONENTS_SCHEMAS_REF, ""));
        if (owner.isRecord() && model != null && model.getProperties() != null) {
            mark(owner, model);
        }
        return resolved;
    }

    private static void mark(Class<?> owner, Schema<?> model) {
        for (RecordComponent field : owner.getRecordComponents()) {
            if (field.getAccessor().isAnnotationPresent(JsonUnwrapped.class)) {
                mark(field.getType(), model);
            } else if (isRequired(field)
                    && model.getProperties().containsKey(field.getName())
                    && (model.getRequired() == null || !model.getRequired().contains(field.getName()))) {
                model.addRequiredItem(field.getName());
            }
        }
    }

    private static boolean isRequired(RecordComponent field) {
        var declared = field.getAccessor().getAnnotation(io.swagger.v3.oas.annotations.media.Schema.class);
        return !field.getAnnotatedType().isAnnotationPresent(Nullable.class)
                && (declared == null || declared.requiredMode() != RequiredMode.NOT_REQUIRED);
    }
}
