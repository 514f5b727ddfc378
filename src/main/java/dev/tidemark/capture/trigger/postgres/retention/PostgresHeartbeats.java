package dev.tidemark.capture.trigger.postgres.retention;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.capture.trigger.postgres.position.PostgresTriggerPosition;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Each subscription's sign of life in the source: a row of {@code hold} for the log {@code heartbeat}. Its
 * {@code created_at} says when the installation last looked after the subscription, and {@code seen} which position
 * its state database had. It has no table of its own, which every DBA who installs by hand would have to add.
 */
public final class PostgresHeartbeats {

    /** No position has the receipt -1, so nothing that is meant for a hold changes this row. */
    private static final String WRITE = """
            INSERT INTO tidemark_capture.hold AS old (log, installation, entity, subscriber, subscription, load, receipt, seen, keep_from, log_limit)
            SELECT 'heartbeat', installation, entity, subscriber, subscription, load, -1, position, position, log_limit
            FROM tidemark_capture.hold h, coalesce(CASE WHEN load::text = ? THEN ?::pg_snapshot END, '1:1:') position
            WHERE (installation, entity, subscriber) = (?, ?, ?) AND log <> 'heartbeat' AND NOT EXISTS (
                SELECT FROM tidemark_capture.hold b
                WHERE (b.log, b.installation, b.entity, b.subscriber, b.load) = ('heartbeat', h.installation, h.entity, h.subscriber, h.load)
                  AND b.created_at > now() - make_interval(secs => ?)
                  AND (b.seen::text = position::text OR pg_snapshot_xmax(b.seen) > pg_snapshot_xmax(position)))
            ORDER BY lost IS NOT NULL, log LIMIT 1
            ON CONFLICT (log, installation, entity, subscriber) DO UPDATE
            SET created_at = now(), load = excluded.load,
                seen = CASE WHEN old.load = excluded.load AND pg_snapshot_xmax(old.seen) > pg_snapshot_xmax(excluded.seen)
                            THEN old.seen ELSE excluded.seen END""";

    private static final String DELETE_SILENT = """
            DELETE FROM tidemark_capture.hold WHERE installation IN (
                SELECT installation FROM tidemark_capture.hold WHERE installation = ANY (?::text[])
                GROUP BY 1 HAVING max(created_at) < now() - make_interval(secs => ?))""";

    private static final String DELETE_ORPHANS = """
            DELETE FROM tidemark_capture.hold WHERE log = 'heartbeat' AND (installation, entity, subscriber) NOT IN (
                SELECT installation, entity, subscriber FROM tidemark_capture.hold WHERE log <> 'heartbeat')""";

    private PostgresHeartbeats() {}

    /** Writes only if the position has moved on, or the last heartbeat is old. */
    public static void write(
            Connection connection, CapturedSubscription subscription, @Nullable PostgresTriggerPosition position)
            throws SQLException {
        Statements.update(
                connection,
                WRITE,
                position == null ? "" : position.load().toString(),
                position == null ? "1:1:" : position.snapshot().toString(),
                subscription.entity().installation(),
                subscription.entity().name(),
                subscription.subscriber(),
                TriggerSettings.HEARTBEAT_INTERVAL.toSeconds());
    }

    /** Deletes the holds of those among these installations that have shown no sign of life for so long. */
    public static int releaseSilent(Connection connection, List<String> installations, Duration silence)
            throws SQLException {
        return Statements.update(connection, DELETE_SILENT, installations.toArray(String[]::new), silence.toSeconds());
    }

    /** A heartbeat goes with its subscription's last hold. */
    static void deleteOrphans(Connection connection) throws SQLException {
        Statements.update(connection, DELETE_ORPHANS);
    }
}
