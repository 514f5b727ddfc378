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
 *
 * @param appliedRun this run and all before it have been applied; null before the first
 * @param appliedAt when the last run with rows was applied
 * @param asOf the target holds every change that the source had delivered by then; null before the first load
 * @param runs how many runs with rows were applied
 * @param rows their records, deletes included
 * @param waitingFor why a HELD target takes no run now, or why a STALE one gets none
 * @param columnNames the name in the target for each column whose own name the target cannot take
 * @param schemaChange the most recent change of the source's columns
 * @param metadataLocation the current metadata file of an Iceberg table
 */
@Schema(name = "Target")
public record TargetView(
        String entity,
        String subscriber,
        @JsonUnwrapped TargetDefinition definition,
        Status status,
        @Nullable Long appliedRun,
        @Nullable Instant appliedAt,
        @Nullable Instant asOf,
        long runs,
        long rows,
        long deletes,
        @Nullable String waitingFor,
        @Nullable Failure error,
        @Nullable LastSchemaChange schemaChange,
        List<String> warnings,
        Map<String, String> columnNames,
        @Nullable String metadataLocation) {

    @Schema(name = "TargetStatus")
    public enum Status {
        CURRENT,
        BEHIND,
        HELD,
        FAILED,
        /** Every complete run is in, but the subscription does not follow its source. */
        STALE
    }

    /** @param run null if the failure was not one run's */
    @Schema(name = "TargetFailure")
    public record Failure(
            ProblemCode code,
            String detail,
            boolean retryable,
            @Nullable Long run,
            int attempts,
            Instant at) {}
}
