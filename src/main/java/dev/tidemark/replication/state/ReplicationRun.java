package dev.tidemark.replication.state;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.tidemark.engine.run.RunError;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.problem.ProblemCode;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run over all tables. With a target, it is complete once its rows are in.
 *
 * @param asOf the instant at which the source was read
 * @param inconsistency why its tables are not all of that instant
 * @param leftOut the tables that could not be read
 */
public record ReplicationRun(
        String replication,
        long number,
        RunStatus status,
        @JsonIgnore boolean verifies,
        @JsonIgnore boolean repairs,
        @Nullable Instant asOf,
        @Nullable String inconsistency,
        List<String> leftOut,
        @Nullable Verification verification,
        @Nullable RunError error,
        Instant createdAt,
        @Nullable Instant endedAt,
        @Nullable Instant confirmedAt) {

    public String path() {
        return Replication.path(replication) + "/runs/" + number;
    }

    public ReplicationRun requireNotFailed() {
        if (error != null) {
            throw error.asProblem().with("run", number);
        }
        return this;
    }

    public ReplicationRun requireComplete() {
        if (status != RunStatus.COMPLETE) {
            throw (error == null
                            ? ProblemCode.RUN_NOT_COMPLETE.because(
                                    "Run " + number + " is " + status + ". Wait until it is COMPLETE.")
                            : ProblemCode.RUN_FAILED.because("Run " + number + " has failed. " + error.detail()))
                    .with("run", number);
        }
        return this;
    }
}
