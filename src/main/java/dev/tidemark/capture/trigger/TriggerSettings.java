package dev.tidemark.capture.trigger;

import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The limits of trigger capture.
 *
 * @param logLimit the most changes that one table's log keeps for one subscriber
 * @param truncateLimit the most rows of a table whose keys a transaction logs when it truncates them
 * @param lockTimeout the longest that installing or removing a trigger waits for a table, and so holds up its writers
 * @param releaseAfter how long an installation that ours is a copy of may be silent before its holds are released
 * @param publishLogs whether the subscribers of a publication FOR ALL TABLES can take tables that they do not know
 */
@ConfigurationProperties("tidemark.trigger")
public record TriggerSettings(
        @DefaultValue("10000000") long logLimit,
        @DefaultValue("1000000") long truncateLimit,
        @DefaultValue("100ms") Duration lockTimeout,
        @DefaultValue("7d") Duration releaseAfter,
        @DefaultValue("false") boolean publishLogs) {

    /** How often a subscription that reads nothing still writes its heartbeat. */
    public static final Duration HEARTBEAT_INTERVAL = Duration.ofMinutes(10);

    /** After this long without a heartbeat, any installation prunes the log, as far as the holds and their limits allow. */
    public static final Duration HEARTBEAT_OVERDUE = HEARTBEAT_INTERVAL.multipliedBy(3);

    public TriggerSettings {
        if (logLimit < 1 || truncateLimit < 0 || lockTimeout.toMillis() < 1 || releaseAfter.toHours() < 1) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "Under tidemark.trigger, log-limit must be 1 or more, truncate-limit 0 or more, lock-timeout 1ms or more, and release-after 1h or more.");
        }
    }
}
