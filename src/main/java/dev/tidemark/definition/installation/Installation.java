package dev.tidemark.definition.installation;

import dev.tidemark.rows.Mask;
import dev.tidemark.rows.Masking;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** What all instances on one state database share. */
@Component
@DependsOnDatabaseInitialization
public class Installation {

    /** @param key keys HASH masks; installations with the same one give the same hashes */
    @ConfigurationProperties("tidemark.mask")
    record MaskSettings(@Nullable String key) {
        @Override
        public String toString() {
            return "MaskSettings";
        }
    }

    private final String name;
    private final String maskKey;

    Installation(JdbcClient state, MaskSettings settings) {
        name = state.sql("SELECT name FROM installation").query(String.class).single();
        String configured = Objects.requireNonNullElse(settings.key(), "").strip();
        maskKey = configured.isEmpty()
                ? state.sql("SELECT secret FROM installation")
                        .query(String.class)
                        .single()
                : configured;
    }

    public String name() {
        return name;
    }

    public Masking masking(Map<String, Mask> masks) {
        return new Masking(masks, maskKey);
    }
}
