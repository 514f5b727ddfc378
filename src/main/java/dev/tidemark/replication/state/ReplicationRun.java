package dev.tidemark.replication.state;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.tidemark.engine.run.RunError;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run over all tables. With a target, it is complete once its rows are in.
 */
public record ReplicationRun(
        @Schema(description = "The replication's name") String replication,
        @Schema(description = "The run's number") long number,

        @Schema(description = "With a target, it is COMPLETE once its rows are in")
        RunStatus status,

        @JsonIgnore boolean verifies,
        @JsonIgnore boolean repairs,

        @Schema(description = "The instant at which the source was read") @Nullable
        Instant asOf,

        @Schema(description = "Why its tables are not all of that instant") @Nullable
        String inconsistency,

        @Schema(description = "The tables that could not be read")
        List<String> leftOut,

        @Schema(description = "How the target differed from the source, if the run compared them") @Nullable
        Verification verification,

        @Schema(description = "Why it failed") @Nullable RunError error,
        @Schema(description = "When it was created") Instant createdAt,
        @Schema(description = "When it ended") @Nullable Instant endedAt,

        @Schema(description = "When it was confirmed") @Nullable
        Instant confirmedAt) {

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
