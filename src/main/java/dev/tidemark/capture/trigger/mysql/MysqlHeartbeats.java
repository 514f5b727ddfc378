package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.source.mysql.MysqlSql;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Each subscription's sign of life in the source: a row of {@code tidemark_hold} for the log {@code heartbeat}. Its
 * {@code created_at} says when the installation last looked after the subscription, and {@code seen} which position
 * its state database had. It has no table of its own, which every DBA who installs by hand would have to add.
 */
record MysqlHeartbeats(MysqlHolds holds) {

    static final String LOG = "heartbeat";

    /** The assignments take effect from left to right, and the server writes no row that stays as it is. */
    private static final String WRITE = """
            INSERT INTO %1$s (log, installation, entity, subscriber, subscription, initial_load, keep_after, seen, log_limit, created_at)
            VALUES (%2$s, %3$s, 0, %4$d, 0, UTC_TIMESTAMP(6))
            ON DUPLICATE KEY UPDATE
                seen = IF(initial_load = %3$s, GREATEST(seen, %4$d), %4$d), initial_load = %3$s,
                created_at = IF(created_at < UTC_TIMESTAMP(6) - INTERVAL %5$d SECOND, UTC_TIMESTAMP(6), created_at)""";

    void write(CapturedSubscription subscription, @Nullable MysqlTriggerPosition position) throws SQLException {
        MysqlSql.execute(
                holds.connection(),
                WRITE.formatted(
                        holds.table(),
                        MysqlHolds.ownerValues(subscription, LOG),
                        MysqlSql.text(position == null ? "" : position.load()),
                        position == null ? 0 : position.progress(),
                        TriggerSettings.HEARTBEAT_INTERVAL.toSeconds()));
    }

    /** Whether the state database has had a later position than this one, and so has forgotten runs. */
    boolean knowOfLaterThan(CapturedSubscription subscription, MysqlTriggerPosition position) throws SQLException {
        return exists("log = '%s' AND %s AND initial_load = %s AND seen > %d"
                .formatted(LOG, MysqlHolds.ownedBy(subscription), MysqlSql.text(position.load()), position.progress()));
    }

    /** @param owner a condition for the rows of one installation */
    boolean areSilent(String owner, Duration silence) throws SQLException {
        return exists(owner) && !exists(owner + " AND " + youngerThan(silence));
    }

    /** Whether an installation that reads this log is alive, and so prunes it. */
    boolean attendTo(MysqlLogName log) throws SQLException {
        String readers = "SELECT installation, entity, subscriber FROM " + holds.table() + " WHERE log = "
                + MysqlSql.text(log.name());
        return exists("(installation, entity, subscriber) IN (" + readers + ") AND "
                + youngerThan(TriggerSettings.HEARTBEAT_OVERDUE));
    }

    private static String youngerThan(Duration age) {
        return "created_at > UTC_TIMESTAMP(6) - INTERVAL " + age.toSeconds() + " SECOND";
    }

    private boolean exists(String condition) throws SQLException {
        return !MysqlSql.strings(
                        holds.connection(), "SELECT 1 FROM " + holds.table() + " WHERE " + condition + " LIMIT 1")
                .isEmpty();
    }
}
