package dev.tidemark.store.journal;

import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * @param quota the most that one connection's journal stores
 * @param takeoverAfter how long a reader's instance may be silent before another takes its place
 */
@ConfigurationProperties("tidemark.log")
public record JournalSettings(
        @DefaultValue("20GB") DataSize quota,
        @DefaultValue("10s") Duration takeoverAfter) {
    public JournalSettings {
        if (quota.toKilobytes() < 1 || takeoverAfter.toSeconds() < 2) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "Under tidemark.log, quota must be 1KB or more, and takeover-after 2s or more.");
        }
    }
}
