package dev.tidemark.embedded;

import dev.tidemark.definition.installation.StateAddress;
import java.nio.file.Path;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.type.AnnotatedTypeMetadata;

@Configuration(proxyBeanMethods = false)
@Conditional(EmbeddedConfiguration.WithoutStateDatabase.class)
@Import({DemoShop.class, Welcome.class})
class EmbeddedConfiguration {

    @Bean
    BuiltInPostgres builtInPostgres(EmbeddedSettings settings) {
        return BuiltInPostgres.start(Path.of(settings.directory()), settings.port());
    }

    /** The pool depends on this bean, so the server stops only after the pool has closed. */
    @Bean
    JdbcConnectionDetails stateDatabase(BuiltInPostgres postgres) {
        return postgres.database("tidemark", "tidemark");
    }

    /** The server's port may change at each start, but a copy lies in another folder. */
    @Bean
    StateAddress stateAddress(EmbeddedSettings settings) {
        return new StateAddress(
                Path.of(settings.directory()).toAbsolutePath().normalize().toString());
    }

    static class WithoutStateDatabase implements Condition {
        /** An empty URL counts as set: a variable that was left blank must not send the state to a local folder. */
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return !context.getEnvironment().containsProperty("spring.datasource.url");
        }
    }
}
