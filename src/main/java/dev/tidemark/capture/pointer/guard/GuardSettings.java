package dev.tidemark.capture.pointer.guard;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How long the guard takes.
 *
 * @param pause before each listing of open transactions, so that one that has only just begun shows
 * @param patience how long a run waits for open transactions before it goes on without them
 */
@ConfigurationProperties("tidemark.guard")
public record GuardSettings(
        @DefaultValue("5ms") Duration pause,
        @DefaultValue("500ms") Duration patience) {}
