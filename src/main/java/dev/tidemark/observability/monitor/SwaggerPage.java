package dev.tidemark.observability.monitor;

import io.swagger.v3.oas.models.tags.Tag;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springdoc.core.properties.SwaggerUiConfigParameters;
import org.springdoc.core.properties.SwaggerUiConfigProperties;
import org.springdoc.core.properties.SwaggerUiOAuthProperties;
import org.springdoc.core.providers.ObjectMapperProvider;
import org.springdoc.webmvc.ui.SwaggerIndexPageTransformer;
import org.springdoc.webmvc.ui.SwaggerIndexTransformer;
import org.springdoc.webmvc.ui.SwaggerWelcomeCommon;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Fits Swagger UI to a newcomer's first calls. */
@Configuration(proxyBeanMethods = false)
class SwaggerPage {
    private static final List<String> READING_ORDER = List.of(
            "Entities",
            "Rows",
            "Runs",
            "Subscriptions",
            "Replications",
            "Connections",
            "Targets",
            "Staging",
            "Master data");

    /** Swagger UI takes every media type with "json" in its name for one document, and heads rows with an error. */
    private static final String ROWS_AS_TEXT = """
            () => ({ wrapComponents: { responseBody: (Body, { React }) => (props) =>
              React.createElement(Body, { ...props, contentType: props.contentType?.replace(/.*ndjson/, 'text/plain') }) } }),
            """;

    @Bean
    OpenApiCustomizer firstStepsFirst() {
        return api ->
                api.getTags().sort(Comparator.comparing(Tag::getName, Comparator.comparingInt(READING_ORDER::indexOf)));
    }

    @Bean
    @ConditionalOnBooleanProperty({"springdoc.api-docs.enabled", "springdoc.swagger-ui.enabled"})
    SwaggerIndexTransformer swaggerPlugins(
            SwaggerUiConfigProperties settings,
            SwaggerUiOAuthProperties oauth,
            SwaggerWelcomeCommon welcome,
            ObjectMapperProvider mappers) {
        return new SwaggerIndexPageTransformer(settings, oauth, welcome, mappers) {
            @Override
            protected String defaultTransformations(SwaggerUiConfigParameters parameters, InputStream script)
                    throws IOException {
                return super.defaultTransformations(parameters, script)
                        .replace("plugins: [", "plugins: [" + ROWS_AS_TEXT);
            }
        };
    }
}
