package dev.tidemark.embedded;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The built-in PostgreSQL, which runs unless {@code spring.datasource.url} is set.
 *
 * @param port its port on 127.0.0.1; 0 takes a free one at each start
 * @param demo whether to add the demo's connections; by default only if no connection is configured
 */
@ConfigurationProperties("tidemark.embedded")
record EmbeddedSettings(
        @DefaultValue(".tidemark") String directory,
        @DefaultValue("0") int port,
        @Nullable Boolean demo) {}
