package dev.tidemark.capture.trigger.postgres.retention;

import dev.tidemark.capture.CaptureMaintenance;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TxSnapshot;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.capture.trigger.postgres.position.PostgresTriggerPosition;
import dev.tidemark.capture.trigger.postgres.schema.CaptureDdl;
import dev.tidemark.capture.trigger.postgres.schema.PostgresLogName;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The table {@code hold}: each subscription's claim on the logs that it reads. */
public final class PostgresHolds {

    private static final String OURS = "(installation, entity, subscriber) = (?, ?, ?)";

    /** A later load may have taken the hold over since it was listed. */
    private static final String SAME_LOAD = " AND log = ? AND load = ?";

    private static final String REGISTER = """
            INSERT INTO tidemark_capture.hold (installation, entity, subscriber, log, subscription, load, log_limit, receipt, seen, keep_from)
            VALUES (?, ?, ?, ?, ?, ?, ?, 0, pg_current_snapshot(), pg_current_snapshot())
            ON CONFLICT (log, installation, entity, subscriber) DO UPDATE
            SET (load, log_limit, receipt, seen, keep_from, lost)
              = (excluded.load, excluded.log_limit, 0, excluded.seen, excluded.keep_from, NULL)""";

    private static final String START_UPTIME = """
            INSERT INTO tidemark_capture.uptime SELECT gen_random_uuid() WHERE NOT EXISTS (SELECT FROM tidemark_capture.uptime)""";

    private static final String SIGN = """
            UPDATE tidemark_capture.hold SET receipt = receipt + 1, seen = CASE WHEN ? THEN ?::pg_snapshot ELSE seen END
            WHERE log = ANY (?::text[]) AND load = ? AND receipt >= ?
            RETURNING receipt""";

    /**
     * The receipt keeps out a position from a future that a restored database never had. The installation keeps a copy
     * of the state database, which has the original's positions, off the original's holds.
     */
    private static final String KEEP_FROM = """
            UPDATE tidemark_capture.hold SET keep_from = asked.snapshot FROM (SELECT ?::pg_snapshot) asked(snapshot)
            WHERE installation = ? AND load = ? AND receipt >= ? AND keep_from::text <> asked.snapshot::text
              AND pg_snapshot_xmax(keep_from) <= pg_snapshot_xmax(asked.snapshot)""";

    private static final String READABLE = """
            SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = 'tidemark_capture' AND c.relname = 'hold'
              AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')""";

    private static final String REGISTRATIONS = """
            SELECT installation, subscription, entity, subscriber, min(created_at) FROM tidemark_capture.hold
            WHERE log <> 'heartbeat' GROUP BY 1, 2, 3, 4 ORDER BY 1, 3, 4 LIMIT 10000""";

    public record HeldLog(PostgresLogName log, UUID load, TxSnapshot keepFrom, boolean lost) {}

    private PostgresHolds() {}

    /** Whether the source has the table, and our role may read it. */
    public static boolean areKept(Connection connection) throws SQLException {
        return Statements.exists(connection, READABLE);
    }

    /** Under {@link CaptureDdl#LOCK}, so that no pruning passes the new hold. */
    public static void register(
            Connection connection,
            CapturedSubscription subscription,
            PostgresLogName log,
            UUID load,
            TriggerSettings settings)
            throws SQLException {
        Statements.update(
                connection, REGISTER, of(subscription, log.value(), subscription.name(), load, settings.logLimit()));
        Statements.update(connection, START_UPTIME);
        applyLimits(connection, subscription, settings);
    }

    public static List<HeldLog> of(Connection connection, CapturedSubscription subscription) throws SQLException {
        if (!areKept(connection)) {
            return List.of();
        }
        return PostgresSql.list(
                connection,
                "SELECT log, load, keep_from, lost IS NOT NULL FROM tidemark_capture.hold WHERE " + OURS
                        + " AND log <> 'heartbeat' ORDER BY log",
                (row, number) -> new HeldLog(
                        new PostgresLogName(row.getString(1)),
                        row.getObject(2, UUID.class),
                        TxSnapshot.parse(row.getString(3)),
                        row.getBoolean(4)),
                of(subscription));
    }

    /**
     * Writes the next receipt. It follows, in the source's WAL, all that was read before, so a restore or failover that
     * takes back any of that also takes back the receipt.
     *
     * @param read whether the changes up to the position have been read
     */
    public static PostgresTriggerPosition sign(Connection connection, PostgresTriggerPosition position, boolean read)
            throws SQLException {
        List<Long> receipts = Statements.transaction(
                connection,
                signing -> PostgresSql.list(
                        signing,
                        SIGN,
                        (row, number) -> row.getLong(1),
                        read,
                        position.snapshot().toString(),
                        position.logs().stream().map(log -> log.name().value()).toArray(String[]::new),
                        position.load(),
                        position.receipt()));
        if (receipts.size() != position.tables().size()) {
            throw TriggerProblems.gap("The source lost this subscription's hold during the run.");
        }
        return position.signed(Collections.min(receipts));
    }

    public static void keepFrom(Connection connection, String installation, PostgresTriggerPosition position)
            throws SQLException {
        Statements.update(
                connection,
                KEEP_FROM,
                position.snapshot().toString(),
                installation,
                position.load(),
                position.receipt());
    }

    /** The limits are kept in the source, so that each holds whichever installation prunes. */
    public static void applyLimits(Connection connection, CapturedSubscription subscription, TriggerSettings settings)
            throws SQLException {
        long changes = settings.logLimit();
        long truncated = settings.truncateLimit();
        Statements.update(
                connection,
                "UPDATE tidemark_capture.hold SET log_limit = " + changes + " WHERE log_limit <> " + changes + " AND "
                        + OURS,
                of(subscription));
        Statements.update(
                connection,
                "UPDATE tidemark_capture.change_log SET truncate_limit = " + truncated + " WHERE truncate_limit <> "
                        + truncated + " AND name IN (SELECT log FROM tidemark_capture.hold WHERE " + OURS + ")",
                of(subscription));
    }

    /** The hold keeps no rows from now on, but still says which log is left to remove. */
    public static int giveUp(Connection connection, CapturedSubscription subscription, HeldLog held)
            throws SQLException {
        return Statements.update(
                connection,
                "UPDATE tidemark_capture.hold SET lost = 'The subscription has given up this log.' WHERE " + OURS
                        + SAME_LOAD,
                of(subscription, held.log().value(), held.load()));
    }

    public static void delete(Connection connection, CapturedSubscription subscription, HeldLog held)
            throws SQLException {
        Statements.update(
                connection,
                "DELETE FROM tidemark_capture.hold WHERE " + OURS + SAME_LOAD,
                of(subscription, held.log().value(), held.load()));
        PostgresHeartbeats.deleteOrphans(connection);
    }

    public static List<CaptureMaintenance.Registration> registrations(Connection connection) throws SQLException {
        if (!areKept(connection)) {
            return List.of();
        }
        return PostgresSql.list(
                connection,
                REGISTRATIONS,
                (row, number) -> new CaptureMaintenance.Registration(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getObject(5, OffsetDateTime.class).toInstant()));
    }

    private static Object[] of(CapturedSubscription subscription, Object... more) {
        Stream<Object> owner = Stream.of(
                subscription.entity().installation(), subscription.entity().name(), subscription.subscriber());
        return Stream.concat(owner, Stream.of(more)).toArray();
    }
}
