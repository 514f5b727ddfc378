package dev.tidemark.engine.run;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.RunType;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.RowSchema;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run at one moment.
 *
 * @param statusReason what a PREPARING run waits for
 * @param replace whether the run is the subscription's whole content
 * @param healed why Tidemark made this run a load by itself
 * @param rows all records, deletes included
 * @param bytes the size of its NDJSON
 * @param pointer where the run left the subscription's pointer
 * @param expired whether retention has removed its packages
 */
@Schema(name = "Run")
public record RunView(
        @JsonIgnore long id,
        String entity,
        String subscriber,
        long number,
        RunType type,
        RunStatus status,
        @Nullable String statusReason,
        boolean replace,
        @Nullable String healed,
        long rows,
        long deletes,
        int packages,
        long bytes,
        @Nullable Long estimatedRows,
        @Nullable Range selection,
        @Nullable String pointer,
        Plan.@Nullable Guard guard,
        @Nullable String heldBy,
        @JsonIgnore boolean heldByTransactions,
        @Nullable RowSchema schema,
        List<String> warnings,
        @Nullable RunError error,
        Instant createdAt,
        @Nullable Instant startedAt,
        @Nullable Instant endedAt,
        @Nullable Instant confirmedAt,
        boolean expired,
        @JsonIgnore boolean resumable) {

    public record Range(@Nullable String from, @Nullable String to) {}

    public SubscriptionId subscription() {
        return new SubscriptionId(entity, subscriber);
    }

    public String path() {
        return subscription().path() + "/runs/" + number;
    }

    /** Fails with the run's own error if it has failed or was cancelled. */
    public RunView requireNotFailed() {
        if (error != null) {
            throw error.code().because(error.detail()).with("run", number);
        }
        return this;
    }

    /** Whether the run was complete, and has been given up because a package is damaged. */
    public boolean wasGivenUp() {
        return status == RunStatus.COMPLETE && error != null;
    }

    public RunView requireComplete() {
        ProblemCode code = switch (status) {
            case COMPLETE -> null;
            case PREPARING, RUNNING -> ProblemCode.RUN_NOT_COMPLETE;
            case FAILED -> ProblemCode.RUN_FAILED;
            case CANCELLED -> ProblemCode.RUN_CANCELLED;
        };
        if (code != null) {
            throw code.because("Run " + number + " is " + status + ". "
                            + (error == null ? "Wait until it is COMPLETE." : error.detail()))
                    .with("run", number);
        }
        return this;
    }

    /** Fails unless the run is complete and its rows are still stored. */
    public RunView requireStored() {
        if (requireComplete().expired) {
            throw ProblemCode.EXPIRED
                    .because("The rows of run " + number + " are no longer stored. "
                            + (error == null ? "Use a FULL run or a reinit, and a longer retention." : error.detail()))
                    .with("run", number);
        }
        return this;
    }
}
