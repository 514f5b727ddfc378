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
 *
 * @param error why the last run failed, or what a drop waits for
 * @param consistent whether all tables that can be read are delivered as of one instant
 * @param inconsistency why they are not
 * @param asOf the instant of the last complete run
 * @param lagSeconds the time since then
 * @param run the run that is going or about to
 * @param oldestUnconfirmedRun the run that a reader needs next
 * @param tables null in the list of replications
 */
@Schema(name = "Replication")
public record ReplicationView(
        String name,
        String connection,
        ReplicationStatus status,
        @Nullable RunError error,
        boolean paused,
        boolean consistent,
        @Nullable String inconsistency,
        @Nullable Instant asOf,
        @Nullable Double lagSeconds,
        @Nullable Long run,
        int unconfirmedRuns,
        @Nullable Long oldestUnconfirmedRun,
        @Nullable Instant nextRunAt,
        Instant createdAt,
        ReplicationDefinition definition,
        Map<TableStatus, Long> tableCounts,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<TableState> tables) {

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
     *
     * @param methodReason why no better method was taken, and what would allow one
     * @param rows the records delivered since its last load, that load included
     * @param progress of the load that is under way
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record TableState(
            String table,
            TableStatus status,
            @Nullable DeltaMethod method,
            @Nullable String methodReason,
            List<String> key,
            @Nullable String targetTable,
            @Nullable String metadataLocation,
            long rows,
            @Nullable LoadProgress progress,
            Map<String, Mask> mask,
            List<String> heldColumns,
            List<String> warnings,
            @Nullable RunError error) {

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
            long rows,
            @Nullable Long estimatedRows,
            @Nullable Instant startedAt) {}
}
