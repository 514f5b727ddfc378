package dev.tidemark.sink;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tidemark.definition.subscription.LastSchemaChange;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A target at one moment. The counts start anew whenever the target is built again from its first run.
 */
@Schema(name = "Target")
public record TargetView(
        @Schema(description = "The entity's name") String entity,
        @Schema(description = "The reader's name") String subscriber,
        @JsonUnwrapped TargetDefinition definition,

        @Schema(
                description = "CURRENT has every run, BEHIND has one to apply, HELD waits for a staging cycle, and "
                        + "STALE does not follow its source")
        Status status,

        @Schema(description = "This run and all before it have been applied; null before the first") @Nullable
        Long appliedRun,

        @Schema(description = "When the last run with rows was applied") @Nullable
        Instant appliedAt,

        @Schema(
                description = "The target holds every change that the source had delivered by then; null before the"
                        + " first load")
        @Nullable
        Instant asOf,

        @Schema(description = "How many runs with rows were applied")
        long runs,

        @Schema(description = "The records of the applied runs, deletes included")
        long rows,

        @Schema(description = "How many of the records were deletes")
        long deletes,

        @Schema(description = "Why a HELD target takes no run now, or why a STALE one gets none") @Nullable
        String waitingFor,

        @Schema(description = "Why the last apply failed") @Nullable
        Failure error,

        @Schema(description = "The most recent change of the source's columns") @Nullable
        LastSchemaChange schemaChange,

        @Schema(description = "What could not be kept as the source has it")
        List<String> warnings,

        @Schema(description = "The name in the target for each column whose own name the target cannot take")
        Map<String, String> columnNames,

        @Schema(description = "The current metadata file of an Iceberg table") @Nullable
        String metadataLocation) {

    @Schema(name = "TargetStatus")
    public enum Status {
        CURRENT,
        BEHIND,
        HELD,
        FAILED,
        /** Every complete run is in, but the subscription does not follow its source. */
        STALE
    }

    @Schema(name = "TargetFailure")
    public record Failure(
            @Schema(description = "The stable name of the cause")
            ProblemCode code,

            @Schema(description = "The cause and the remedy, for a person")
            String detail,

            @Schema(description = "Whether it can pass with nobody changing anything")
            boolean retryable,

            @Schema(description = "The run that was refused; null if the failure was not one run's") @Nullable
            Long run,

            @Schema(description = "How often it has been tried")
            int attempts,

            @Schema(description = "When it failed") Instant at) {}
}
