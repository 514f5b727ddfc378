package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CaptureMaintenance;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.input.Moment;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.source.mysql.MysqlTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The table {@code tidemark_hold} of one database: each subscription's claim on the logs that it reads. */
record MysqlHolds(Connection connection, String schema) {
    static final String NAME = "tidemark_hold";
    private static final String TABLE = """
            CREATE TABLE IF NOT EXISTS %s (
                log varchar(64) NOT NULL,
                installation varchar(12) NOT NULL,
                entity varchar(63) NOT NULL,
                subscriber varchar(63) NOT NULL,
                subscription varchar(160) NOT NULL,
                initial_load char(36) NOT NULL,
                keep_after bigint NOT NULL,
                seen bigint NOT NULL,
                log_limit bigint NOT NULL,
                over_limit boolean NOT NULL DEFAULT FALSE,
                created_at datetime(6) NOT NULL,
                PRIMARY KEY (log, installation, entity, subscriber)
            ) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin COMMENT 'Tidemark subscriptions, format 1'""";

    private static final String REGISTER = """
            INSERT INTO %1$s (log, installation, entity, subscriber, subscription, initial_load, keep_after, seen, log_limit, created_at)
            VALUES (%2$s, '%3$s', %4$d, %4$d, %5$d, UTC_TIMESTAMP(6))
            ON DUPLICATE KEY UPDATE initial_load = '%3$s', keep_after = %4$d, seen = %4$d, over_limit = FALSE""";

    private static final String REGISTRATIONS = """
            SELECT installation, subscription, entity, subscriber, CAST(MIN(created_at) AS CHAR) FROM %s
            WHERE log <> 'heartbeat' GROUP BY 1, 2, 3, 4 ORDER BY 1, 3, 4 LIMIT 10000""";

    /**
     * @param load tells one initial load's hold from the next one's
     * @param keepAfter no later batch is pruned
     * @param seen the last batch handed out, which a restored database has forgotten
     */
    record Hold(MysqlLogName log, String load, long keepAfter, long seen, long limit, boolean overLimit) {}

    String table() {
        return new MysqlTable(schema, NAME, "").sql();
    }

    String createTable() {
        return TABLE.formatted(table());
    }

    boolean exist() throws SQLException {
        return new MysqlCatalog(connection).exactly(table()).isPresent();
    }

    void register(CapturedSubscription subscription, MysqlLogName log, UUID load, long batch, long limit)
            throws SQLException {
        MysqlSql.execute(
                connection, REGISTER.formatted(table(), ownerValues(subscription, log.name()), load, batch, limit));
    }

    List<Hold> of(CapturedSubscription subscription) throws SQLException {
        return where(ownedBy(subscription));
    }

    /** Those that are furthest behind come first. */
    List<Hold> on(MysqlLogName log) throws SQLException {
        return where("log = " + MysqlSql.text(log.name()));
    }

    /** Whether another entity or installation reads this log. */
    boolean heldByOthers(MysqlLogName log, CapturedEntity entity) throws SQLException {
        return !where("log = %s AND (installation, entity) <> (%s, %s)"
                        .formatted(
                                MysqlSql.text(log.name()),
                                MysqlSql.text(entity.installation()),
                                MysqlSql.text(entity.name())))
                .isEmpty();
    }

    boolean areNone() throws SQLException {
        return where("TRUE").isEmpty();
    }

    void see(MysqlLogName log, String load, long batch) throws SQLException {
        update(log, load, "seen = GREATEST(seen, " + batch + ")");
    }

    /** A batch that the source has not handed out is from a future that a restored database never had. */
    void keepAfter(MysqlLogName log, String load, long batch, long limit) throws SQLException {
        update(log, load, "keep_after = GREATEST(keep_after, LEAST(seen, " + batch + ")), log_limit = " + limit);
    }

    void markOverLimit(Hold hold) throws SQLException {
        update(hold.log(), hold.load(), "over_limit = TRUE");
    }

    /** @param owner a condition, such as {@link #ownedBy} */
    void delete(String owner, String log) throws SQLException {
        MysqlSql.execute(connection, "DELETE FROM " + table() + " WHERE log = " + MysqlSql.text(log) + " AND " + owner);
    }

    List<CaptureMaintenance.Registration> registrations() throws SQLException {
        if (!exist()) {
            return List.of();
        }
        return MysqlSql.list(
                connection,
                REGISTRATIONS.formatted(table()),
                (row, number) -> new CaptureMaintenance.Registration(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        Moment.parse("created_at", row.getString(5)).instant(ZoneOffset.UTC)));
    }

    private void update(MysqlLogName log, String load, String assignments) throws SQLException {
        MysqlSql.execute(
                connection,
                "UPDATE " + table() + " SET " + assignments + " WHERE log = " + MysqlSql.text(log.name())
                        + " AND initial_load = " + MysqlSql.text(load));
    }

    List<Hold> where(String condition) throws SQLException {
        if (!exist()) {
            return List.of();
        }
        return MysqlSql.list(
                connection,
                "SELECT log, initial_load, keep_after, seen, log_limit, over_limit FROM " + table()
                        + " WHERE log <> 'heartbeat' AND " + condition + " ORDER BY keep_after",
                (row, number) -> new Hold(
                        new MysqlLogName(schema, row.getString(1)),
                        row.getString(2),
                        row.getLong(3),
                        row.getLong(4),
                        row.getLong(5),
                        row.getBoolean(6)));
    }

    static String ownedBy(CapturedSubscription subscription) {
        return "installation = " + MysqlSql.text(subscription.entity().installation())
                + " AND entity = " + MysqlSql.text(subscription.entity().name())
                + " AND subscriber = " + MysqlSql.text(subscription.subscriber());
    }

    /** The first five values of a row. */
    static String ownerValues(CapturedSubscription subscription, String log) {
        CapturedEntity entity = subscription.entity();
        return Stream.of(log, entity.installation(), entity.name(), subscription.subscriber(), subscription.name())
                .map(MysqlSql::text)
                .collect(Collectors.joining(", "));
    }
}
