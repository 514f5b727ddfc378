package dev.tidemark.api.openapi;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import org.springdoc.core.properties.SwaggerUiConfigParameters;
import org.springdoc.core.properties.SwaggerUiConfigProperties;
import org.springdoc.core.properties.SwaggerUiOAuthProperties;
import org.springdoc.core.providers.ObjectMapperProvider;
import org.springdoc.webmvc.ui.SwaggerIndexPageTransformer;
import org.springdoc.webmvc.ui.SwaggerWelcomeCommon;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.core.io.ClassPathResource;
import org.springframework.stereotype.Component;

/** Adds {@code openapi/page.js} to the script that starts Swagger UI. */
@Component
@ConditionalOnBooleanProperty({"springdoc.api-docs.enabled", "springdoc.swagger-ui.enabled"})
class SwaggerPage extends SwaggerIndexPageTransformer {

    SwaggerPage(
            SwaggerUiConfigProperties settings,
            SwaggerUiOAuthProperties oauth,
            SwaggerWelcomeCommon welcome,
            ObjectMapperProvider mappers) {
        super(settings, oauth, welcome, mappers);
    }

    @Override
    protected String defaultTransformations(SwaggerUiConfigParameters parameters, InputStream script)
            throws IOException {
        return new ClassPathResource("openapi/page.js").getContentAsString(StandardCharsets.UTF_8)
                + super.defaultTransformations(parameters, script).replace("plugins: [", "plugins: [rowsPlugin,");
    }
}
