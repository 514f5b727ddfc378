package dev.tidemark.replication;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.engine.run.RunError;
import dev.tidemark.replication.plan.ReplicationDefinition;
import dev.tidemark.replication.plan.TablePlan;
import dev.tidemark.rows.Mask;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A replication at one moment.
 */
@Schema(name = "Replication")
public record ReplicationView(
        @Schema(description = "The replication's name") String name,

        @Schema(description = "The connection of its source")
        String connection,

        @Schema(
                description = "FAILED if the last run failed as a whole, DEGRADED if a table cannot be read while "
                        + "the others go on")
        ReplicationStatus status,

        @Schema(description = "Why the last run failed, or what a drop waits for") @Nullable
        RunError error,

        @Schema(description = "Whether new runs are stopped")
        boolean paused,

        @Schema(description = "Whether all tables that can be read are delivered as of one instant")
        boolean consistent,

        @Schema(description = "Why the tables are not all of one instant") @Nullable
        String inconsistency,

        @Schema(description = "The instant of the last complete run") @Nullable
        Instant asOf,

        @Schema(description = "The seconds since asOf") @Nullable
        Double lagSeconds,

        @Schema(description = "The run that is going or about to") @Nullable
        Long run,

        @Schema(description = "How many complete runs wait for their confirmation")
        int unconfirmedRuns,

        @Schema(description = "The run that a reader needs next") @Nullable
        Long oldestUnconfirmedRun,

        @Schema(description = "When the schedule starts the next run") @Nullable
        Instant nextRunAt,

        @Schema(description = "When it was created") Instant createdAt,

        @Schema(description = "The declaration, with its defaults filled in")
        ReplicationDefinition definition,

        @Schema(description = "How many tables have each status")
        Map<TableStatus, Long> tableCounts,

        @Schema(description = "The state of each table; left out in the list of replications")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable
        List<TableState> tables) {

    /** The first that applies. */
    public enum ReplicationStatus {
        DROPPING,
        PAUSED,
        /** The last run failed as a whole. */
        FAILED,
        /** A table cannot be read, and the others go on. */
        DEGRADED,
        LOADING,
        ACTIVE
    }

    /** How one table stands. */
    public enum TableStatus {
        /** The next run loads it. */
        PENDING,
        LOADING,
        ACTIVE,
        FAILED,
        NEEDS_REINIT,
        HELD,
        DROPPED
    }

    /**
     * One table.
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record TableState(
            @Schema(description = "The table's name in the source")
            String table,

            @Schema(description = "PENDING waits for its load, and HELD waits to be admitted")
            TableStatus status,

            @Schema(description = "How its changes are found") @Nullable
            DeltaMethod method,

            @Schema(description = "Why no better method was taken, and what would allow one") @Nullable
            String methodReason,

            @Schema(description = "The columns that identify a row; empty if the table is read whole")
            List<String> key,

            @Schema(description = "Its name in the target") @Nullable
            String targetTable,

            @Schema(description = "The current metadata file of its Iceberg table") @Nullable
            String metadataLocation,

            @Schema(description = "The records delivered since its last load, that load included")
            long rows,

            @Schema(description = "How far the load that is under way has come") @Nullable
            LoadProgress progress,

            @Schema(description = "Its masked columns") Map<String, Mask> mask,

            @Schema(description = "New columns that wait to be admitted")
            List<String> heldColumns,

            @Schema(description = "What may lose rows or be slow")
            List<String> warnings,

            @Schema(description = "Why it cannot be read") @Nullable
            RunError error) {

        static TableState of(
                String table,
                TableStatus status,
                @Nullable TablePlan plan,
                @Nullable String metadataLocation,
                long rows,
                @Nullable LoadProgress progress,
                @Nullable RunError error) {
            return plan == null
                    ? new TableState(
                            table, status, null, null, List.of(), null, null, rows, progress, Map.of(), List.of(),
                            List.of(), error)
                    : new TableState(
                            table,
                            status,
                            plan.method(),
                            plan.choice().reason(),
                            plan.key(),
                            plan.target() == null ? null : plan.target().table(),
                            metadataLocation,
                            rows,
                            progress,
                            plan.masks(),
                            plan.heldColumns(),
                            plan.warnings(),
                            error);
        }
    }

    /** How far a load has come. */
    public record LoadProgress(
            @Schema(description = "The rows read so far") long rows,

            @Schema(description = "The source's estimate of all rows") @Nullable
            Long estimatedRows,

            @Schema(description = "When the load began") @Nullable
            Instant startedAt) {}
}
