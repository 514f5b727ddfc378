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
 */
@Schema(name = "Run")
public record RunView(
        @JsonIgnore long id,
        @Schema(description = "The entity's name") String entity,
        @Schema(description = "The reader's name") String subscriber,

        @Schema(description = "The run's number, from 1 in each subscription")
        long number,

        @Schema(
                description = "INIT is a snapshot and DELTA what changed. REPEAT reads the last delta again, FULL "
                        + "reads all, and RECONCILE compares")
        RunType type,

        @Schema(description = "PREPARING and RUNNING are live; only a COMPLETE run can be confirmed")
        RunStatus status,

        @Schema(description = "What a PREPARING run waits for") @Nullable
        String statusReason,

        @Schema(description = "Whether the run is the subscription's whole content")
        boolean replace,

        @Schema(description = "Why Tidemark made this run a load by itself") @Nullable
        String healed,

        @Schema(description = "All records, deletes included")
        long rows,

        @Schema(description = "How many of the records are deletes")
        long deletes,

        @Schema(description = "How many packages hold the records")
        int packages,

        @Schema(description = "The size of its NDJSON") long bytes,

        @Schema(description = "The source's estimate of the rows to read") @Nullable
        Long estimatedRows,

        @Schema(description = "The range of the pointer that it read") @Nullable
        Range selection,

        @Schema(description = "Where the run left the subscription's pointer") @Nullable
        String pointer,

        @Schema(
                description = "CLEAR if the watermark reached its bound, HELD if an open transaction kept it back, "
                        + "OFF if nothing watched")
        Plan.@Nullable Guard guard,

        @Schema(description = "What holds the pointer back") @Nullable
        String heldBy,

        @JsonIgnore boolean heldByTransactions,

        @Schema(description = "The shape of its rows") @Nullable
        RowSchema schema,

        @Schema(description = "What may have lost rows or been slow")
        List<String> warnings,

        @Schema(description = "Why it failed or was cancelled") @Nullable
        RunError error,

        @Schema(description = "When it was created") Instant createdAt,

        @Schema(description = "When it began to read") @Nullable
        Instant startedAt,

        @Schema(description = "When it ended") @Nullable Instant endedAt,

        @Schema(description = "When it was confirmed") @Nullable
        Instant confirmedAt,

        @Schema(description = "Whether retention has removed its packages")
        boolean expired,

        @JsonIgnore boolean resumable) {

    public record Range(
            @Schema(description = "The lower end") @Nullable String from,
            @Schema(description = "The upper end") @Nullable String to) {}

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
