package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CaptureMaintenance;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.trigger.TriggerSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is done in a source between runs: moving a hold on, enforcing the limit, pruning and checking. */
record MysqlLogMaintenance(Connection connection, CapturedSubscription subscription, TriggerSettings settings) {

    CaptureMaintenance.Footprint maintain(CaptureMaintenance.@Nullable Positions positions) throws SQLException {
        MysqlTriggerPosition current = positions == null ? null : MysqlTriggerPosition.of(positions.current());
        MysqlTriggerPosition keepFrom = positions == null ? null : MysqlTriggerPosition.of(positions.keepFrom());
        long rows = 0;
        long bytes = 0;
        for (String schema : MysqlTriggerInstaller.schemas(subscription)) {
            MysqlHolds holds = new MysqlHolds(connection, schema);
            List<MysqlHolds.Hold> ours = holds.of(subscription);
            if (!ours.isEmpty()) {
                new MysqlHeartbeats(holds).write(subscription, current);
            }
            for (MysqlHolds.Hold hold : ours) {
                LogRows log = new LogRows(connection, hold.log());
                if (log.exists()) {
                    long needed = keepFrom == null ? hold.keepAfter() : needed(keepFrom, hold);
                    holds.keepAfter(hold.log(), hold.load(), needed, settings.logLimit());
                    prune(holds, log);
                    rows += hold.overLimit() ? 0 : log.countAfter(needed, settings.logLimit());
                    bytes += log.bytes();
                }
            }
        }
        if (keepFrom != null) {
            keepFrom.verify(connection, subscription);
        }
        return new CaptureMaintenance.Footprint(rows, bytes);
    }

    private static long needed(MysqlTriggerPosition keepFrom, MysqlHolds.Hold hold) {
        return keepFrom.logs().stream()
                .filter(place ->
                        place.log().equals(hold.log()) && keepFrom.load().equals(hold.load()))
                .map(MysqlTriggerPosition.LogOffset::batch)
                .findFirst()
                .orElse(hold.keepAfter());
    }

    /**
     * Each hold carries its limit, so that it applies whichever installation prunes. The last batch is read before the
     * holds: a subscriber that comes in between starts behind it.
     */
    static void prune(MysqlHolds holds, LogRows log) throws SQLException {
        long through = log.number();
        for (MysqlHolds.Hold hold : holds.on(log.log())) {
            if (hold.overLimit()) {
                continue;
            }
            if (log.countAfter(hold.keepAfter(), hold.limit() + 1) > hold.limit()) {
                holds.markOverLimit(hold);
            } else {
                through = Math.min(through, hold.keepAfter());
            }
        }
        log.pruneThrough(through);
    }
}
