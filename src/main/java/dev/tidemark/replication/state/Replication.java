package dev.tidemark.replication.state;

import dev.tidemark.engine.run.RunError;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.plan.ReplicationDefinition;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A replication's row at one moment.
 *
 * @param error why its last run, or the last attempt to set up or remove its tables, failed
 * @param failedSinceRevised whether that error came after the last change that a person made
 * @param asOf the instant of its last complete run
 * @param inconsistency why that run was not of one instant
 * @param checkedAt when the target was last asked about all tables
 */
public record Replication(
        String name,
        ReplicationDefinition definition,
        int revision,
        boolean synced,
        boolean paused,
        boolean dropping,
        @Nullable Instant nextRunAt,
        @Nullable RunError error,
        boolean failedSinceRevised,
        @Nullable Instant asOf,
        @Nullable String inconsistency,
        @Nullable Instant checkedAt,
        Instant createdAt) {

    public static String path(String name) {
        return "/api/v1/replications/" + name;
    }

    public Replication requireNotDropping() {
        if (dropping) {
            throw ProblemCode.SUBSCRIPTION_DROPPING.because("The replication '" + name
                    + "' is being dropped, and waits for its source. Ask again once GET answers 404.");
        }
        return this;
    }

    public void requireRunnable() {
        if (requireNotDropping().paused) {
            throw ProblemCode.SUBSCRIPTION_PAUSED.because("The replication is paused. POST " + path(name) + "/resume.");
        }
    }
}
