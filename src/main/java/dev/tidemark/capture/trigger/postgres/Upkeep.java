package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.capture.CaptureMaintenance;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Source;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is done in a source between runs: pruning, checking, and clearing away. */
final class Upkeep {

    private static final String UNHELD = """
            SELECT name FROM tidemark_capture.change_log
            WHERE NOT EXISTS (SELECT FROM tidemark_capture.hold WHERE log = name AND lost IS NULL)
              AND has_table_privilege(to_regclass('tidemark_capture.log_' || name), 'DELETE')""";

    private final Connection connection;
    private final TriggerSettings settings;
    private final Remover remover;

    Upkeep(Connection connection, Source source, TriggerSettings settings) {
        this.connection = connection;
        this.settings = settings;
        this.remover = new Remover(connection, source, settings);
    }

    CaptureMaintenance.Footprint maintain(CapturedSubscription subscription, @Nullable TriggerPosition keepFrom)
            throws SQLException {
        if (!Holds.of(connection, subscription).isEmpty()) {
            Sql.transaction(connection, writing -> {
                Holds.applyLimits(writing, subscription, settings);
                if (keepFrom != null) {
                    Holds.keepFrom(writing, keepFrom);
                }
                return true;
            });
        }
        List<Holds.Held> holds = Holds.of(connection, subscription);
        long rows = 0;
        long bytes = 0;
        for (Holds.Held held : holds) {
            Pruner pruner = new Pruner(connection, held.log());
            if (pruner.logExists()) {
                pruner.prune();
                rows += held.lost() ? 0 : pruner.rowsAfter(held.keepFrom(), settings.logLimit());
                bytes += pruner.bytes();
            }
        }
        if (keepFrom != null) {
            new Continuity(subscription, keepFrom, Inspection.since(connection, subscription, keepFrom))
                    .requireCapture();
        }
        return holds.isEmpty() ? CaptureMaintenance.Footprint.NONE : new CaptureMaintenance.Footprint(rows, bytes);
    }

    void release(CapturedSubscription subscription) throws SQLException {
        // Under the lock, so that an installation which has passed its fence has committed.
        for (Holds.Held held : CaptureDdl.locked(connection, locked -> Holds.of(locked, subscription))) {
            remover.unsubscribe(subscription, held).ifPresent(Upkeep::refuse);
            Pruner pruner = new Pruner(connection, held.log());
            if (pruner.logExists()) {
                pruner.prune();
            }
        }
        remover.removeRegistryIfEmpty().ifPresent(Upkeep::refuse);
    }

    /** A log that waits for its first subscriber, or for its DBA to remove it, is written to all the same. */
    void sweep() throws SQLException {
        if (!Holds.areKept(connection) || Sql.isStandby(connection)) {
            return;
        }
        for (String name : Sql.strings(connection, UNHELD)) {
            new Pruner(connection, new LogName(name)).prune();
            remover.removeUnheld(new LogName(name));
        }
        remover.removeRegistryIfEmpty();
    }

    private static void refuse(String blockers) {
        throw ProblemCode.SOURCE_UNAVAILABLE.because(
                "Waiting to remove the triggers, whose table is locked by " + blockers + ".");
    }
}
