package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.capture.CaptureMaintenance;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.capture.trigger.postgres.install.TriggerRemover;
import dev.tidemark.capture.trigger.postgres.position.Inspection;
import dev.tidemark.capture.trigger.postgres.position.PostgresGapCheck;
import dev.tidemark.capture.trigger.postgres.position.PostgresTriggerPosition;
import dev.tidemark.capture.trigger.postgres.retention.LogPruner;
import dev.tidemark.capture.trigger.postgres.retention.PostgresHeartbeats;
import dev.tidemark.capture.trigger.postgres.retention.PostgresHolds;
import dev.tidemark.capture.trigger.postgres.schema.CaptureDdl;
import dev.tidemark.capture.trigger.postgres.schema.PostgresLogName;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Source;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is done in a source between runs: pruning, checking, and clearing away. */
final class PostgresLogMaintenance {

    /** The logs whose holders, if there are any, have stopped writing heartbeats and so have stopped pruning. */
    private static final String UNATTENDED = """
            SELECT name FROM tidemark_capture.change_log
            WHERE NOT EXISTS (SELECT FROM tidemark_capture.hold h JOIN tidemark_capture.hold beat USING (installation, entity, subscriber)
                              WHERE h.log = name AND h.lost IS NULL AND beat.created_at > now() - make_interval(secs => ?))
              AND has_table_privilege(to_regclass('tidemark_capture.log_' || name), 'DELETE')""";

    private final Connection connection;
    private final TriggerSettings settings;
    private final TriggerRemover remover;

    PostgresLogMaintenance(Connection connection, Source source, TriggerSettings settings) {
        this.connection = connection;
        this.settings = settings;
        this.remover = new TriggerRemover(connection, source, settings);
    }

    CaptureMaintenance.Footprint maintain(
            CapturedSubscription subscription, CaptureMaintenance.@Nullable Positions positions) throws SQLException {
        PostgresTriggerPosition current = positions == null ? null : PostgresTriggerPosition.of(positions.current());
        PostgresTriggerPosition keepFrom = positions == null ? null : PostgresTriggerPosition.of(positions.keepFrom());
        if (!PostgresHolds.of(connection, subscription).isEmpty()) {
            Statements.transaction(connection, writing -> {
                PostgresHolds.applyLimits(writing, subscription, settings);
                if (keepFrom != null) {
                    PostgresHolds.keepFrom(writing, subscription.entity().installation(), keepFrom);
                }
                PostgresHeartbeats.write(writing, subscription, current);
                return true;
            });
        }
        List<PostgresHolds.HeldLog> holds = PostgresHolds.of(connection, subscription);
        long rows = 0;
        long bytes = 0;
        for (PostgresHolds.HeldLog held : holds) {
            LogPruner pruner = new LogPruner(connection, held.log());
            if (pruner.logExists()) {
                pruner.prune();
                rows += held.lost() ? 0 : pruner.rowsAfter(held.keepFrom(), settings.logLimit());
                bytes += pruner.bytes();
            }
        }
        if (keepFrom != null) {
            new PostgresGapCheck(subscription, keepFrom, Inspection.since(connection, subscription, keepFrom))
                    .requireCapture();
        }
        return holds.isEmpty() ? CaptureMaintenance.Footprint.NONE : new CaptureMaintenance.Footprint(rows, bytes);
    }

    void release(CapturedSubscription subscription) throws SQLException {
        // Under the lock, so that an installation which has passed its fence has committed.
        for (PostgresHolds.HeldLog held :
                CaptureDdl.locked(connection, locked -> PostgresHolds.of(locked, subscription))) {
            remover.unsubscribe(subscription, held).ifPresent(PostgresLogMaintenance::refuse);
            LogPruner pruner = new LogPruner(connection, held.log());
            if (pruner.logExists()) {
                pruner.prune();
            }
        }
        remover.removeRegistryIfEmpty().ifPresent(PostgresLogMaintenance::refuse);
    }

    /** A log that waits for its first subscriber, for its DBA or for an installation that has moved is written to all the same. */
    void sweep(List<String> predecessors) throws SQLException {
        if (!PostgresHolds.areKept(connection) || Statements.isStandby(connection)) {
            return;
        }
        if (!predecessors.isEmpty()) {
            CaptureDdl.locked(
                    connection,
                    locked -> PostgresHeartbeats.releaseSilent(locked, predecessors, settings.releaseAfter()));
        }
        for (String name : Statements.strings(connection, UNATTENDED, TriggerSettings.HEARTBEAT_OVERDUE.toSeconds())) {
            new LogPruner(connection, new PostgresLogName(name)).prune();
            remover.removeUnheld(new PostgresLogName(name));
        }
        remover.removeRegistryIfEmpty();
    }

    private static void refuse(String blockers) {
        throw ProblemCode.SOURCE_UNAVAILABLE.because(
                "Waiting to remove the triggers, whose table is locked by " + blockers + ".");
    }
}
