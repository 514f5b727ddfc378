package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.source.mysql.MysqlTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The rows of one log. Only committed rows are ever touched, and each by its primary key: a scan or a range would wait
 * for a writer's uncommitted row, and its gap locks would make writers wait for us.
 */
record LogRows(Connection connection, MysqlLogName log) {
    /** Below the length at which MariaDB turns a list into a subquery. */
    private static final int CHUNK = 900;

    boolean exists() throws SQLException {
        return new MysqlCatalog(connection).exactly(log.table()).isPresent();
    }

    /** The births of the log and its triggers, which change if one is made again; empty if one is missing. */
    Optional<String> fingerprint(MysqlTable table) throws SQLException {
        if (!exists()) {
            return Optional.empty();
        }
        List<String> births = new ArrayList<>(
                MysqlSql.strings(connection, "SELECT CAST(changed_at AS CHAR) FROM " + log.table() + " WHERE id = 0"));
        for (String event : MysqlLogName.EVENTS) {
            births.addAll(MysqlSql.strings(
                    connection, "SELECT CAST(CREATED AS CHAR) FROM " + log.triggerInCatalogue(table, event)));
        }
        return births.size() > MysqlLogName.EVENTS.size() ? Optional.of(String.join(", ", births)) : Optional.empty();
    }

    void addHeader() throws SQLException {
        MysqlSql.execute(
                connection,
                "INSERT IGNORE INTO " + log.table() + " (id, batch, changed_at) VALUES (0, 0, UTC_TIMESTAMP(6))");
    }

    /**
     * Numbers the rows that were committed before this call, and gives the last batch. The header's lock makes batches
     * commit in their order, and a row that commits later gets a later one: so none can appear behind a position.
     */
    long number() throws SQLException {
        String unnumbered = " FROM " + log.table() + " FORCE INDEX (batch) WHERE batch IS NULL";
        String newest = MysqlSql.strings(connection, "SELECT COALESCE(MAX(id), 0)" + unnumbered)
                .get(0);
        String done = "0";
        while (!done.equals(newest)) {
            MysqlSql.execute(connection, "START TRANSACTION");
            try {
                long batch = last(" FOR UPDATE") + 1;
                List<String> ids = MysqlSql.strings(
                        connection,
                        "SELECT id" + unnumbered + " AND id > " + done + " AND id <= " + newest + " ORDER BY id LIMIT "
                                + CHUNK);
                if (!ids.isEmpty()) {
                    MysqlSql.execute(
                            connection,
                            "UPDATE " + log.table() + " FORCE INDEX (PRIMARY) SET batch = " + batch
                                    + " WHERE id IN (0, " + String.join(", ", ids) + ")");
                }
                MysqlSql.execute(connection, "COMMIT");
                done = ids.isEmpty() ? newest : ids.get(ids.size() - 1);
            } catch (SQLException | RuntimeException e) {
                MysqlSql.execute(connection, "ROLLBACK");
                throw e;
            }
        }
        return last("");
    }

    /** The changes of some batches, as a FROM item. */
    String between(long after, long through) {
        return "(SELECT * FROM " + log.table() + " WHERE id > 0 AND batch > " + after + " AND batch <= " + through
                + ")";
    }

    /** Counts no further than {@code most}. */
    long countAfter(long batch, long most) throws SQLException {
        return Long.parseLong(MysqlSql.strings(
                        connection,
                        "SELECT COUNT(*) FROM (SELECT 1 FROM " + log.table()
                                + " FORCE INDEX (batch) WHERE id > 0 AND batch > " + batch + " LIMIT " + most
                                + ") counted")
                .get(0));
    }

    /** Counts the rows that have no number yet, too. */
    long countSince(long batch) throws SQLException {
        return Long.parseLong(MysqlSql.strings(
                        connection,
                        "SELECT COUNT(*) FROM " + log.table()
                                + " FORCE INDEX (batch) WHERE id > 0 AND (batch IS NULL OR batch > " + batch + ")")
                .get(0));
    }

    boolean hasRowSince(long batch) throws SQLException {
        return !MysqlSql.strings(
                        connection,
                        "SELECT 1 FROM " + log.table()
                                + " FORCE INDEX (batch) WHERE id > 0 AND (batch IS NULL OR batch > " + batch
                                + ") LIMIT 1")
                .isEmpty();
    }

    long bytes() throws SQLException {
        String sql = "SELECT COALESCE(SUM(DATA_LENGTH + INDEX_LENGTH), 0) FROM information_schema.TABLES WHERE "
                + new MysqlTable(log.schema(), log.tableName(), "").asCondition();
        return Long.parseLong(MysqlSql.strings(connection, sql).get(0));
    }

    void pruneThrough(long batch) throws SQLException {
        String old = "SELECT id FROM " + log.table() + " FORCE INDEX (batch) WHERE id > 0 AND batch <= " + batch
                + " LIMIT " + CHUNK;
        for (List<String> ids = MysqlSql.strings(connection, old);
                !ids.isEmpty();
                ids = MysqlSql.strings(connection, old)) {
            MysqlSql.execute(
                    connection,
                    "DELETE " + log.table() + " FROM " + log.table() + " FORCE INDEX (PRIMARY) WHERE id IN ("
                            + String.join(", ", ids) + ")");
        }
    }

    private long last(String lock) throws SQLException {
        return MysqlSql.strings(connection, "SELECT batch FROM " + log.table() + " WHERE id = 0" + lock).stream()
                .map(Long::valueOf)
                .findFirst()
                .orElseThrow(() -> TriggerProblems.gap("The change log " + log.tableName() + " was emptied."));
    }
}
