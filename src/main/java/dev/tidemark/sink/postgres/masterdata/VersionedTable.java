package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.List;

/**
 * A table whose rows have an active and a modified version. A row is {@code A/''} if it is in both, {@code A/D} if only
 * in the active one, and {@code M/I} if only in the most recent one.
 *
 * @param key what is loaded as a whole
 * @param values the other columns, which may be none
 */
record VersionedTable(WarehouseSession session, TableName table, List<String> key, List<String> values) {

    static void activate(WarehouseSession session, TableName table) {
        session.execute("DELETE FROM " + table + " WHERE changed = 'D'");
        session.execute("UPDATE " + table + " SET objvers = 'A', changed = '' WHERE changed = 'I'");
    }

    static void discard(WarehouseSession session, TableName table) {
        session.execute("DELETE FROM " + table + " WHERE changed = 'I'");
        session.execute("UPDATE " + table + " SET changed = '' WHERE changed = 'D'");
    }

    /**
     * Makes the query's rows the most recent version of the touched keys. A key with no active row is active at once.
     * The comparing is done among temporary tables, whose sizes the planner knows.
     *
     * @param within what tells the rows of one key apart
     */
    void load(TableName touched, List<String> within, String query) {
        List<String> columns = TargetSql.union(key, values);
        List<String> identity = TargetSql.union(key, within);
        TableName wanted = session.temporary("wanted", table, columns);
        session.execute("INSERT INTO %1$s SELECT %2$s FROM (%3$s) q".formatted(wanted, TargetSql.list(columns), query));
        session.analyze(wanted, identity);

        String isTouched = TargetSql.match("v", "t", key);
        session.execute(
                "DELETE FROM %s v USING %s t WHERE %s AND v.changed = 'I'".formatted(table, touched, isTouched));
        TableName active = session.temporary(
                "active", "SELECT v.* FROM %s v JOIN %s t ON %s".formatted(table, touched, isTouched));
        session.analyze(active, identity);

        String same = TargetSql.match("a", "w", identity) + " AND " + TargetSql.identical("a", "w", columns);
        session.execute("""
                UPDATE %1$s v SET changed = CASE a.changed WHEN 'D' THEN '' ELSE 'D' END
                FROM %2$s a LEFT JOIN %3$s w ON %4$s
                WHERE %5$s AND (w.%6$s IS NULL) <> (a.changed = 'D')
                """.formatted(
                        table, active, wanted, same, TargetSql.match("v", "a", identity), TargetSql.id(key.get(0))));
        session.execute("""
                INSERT INTO %1$s (%2$s, objvers, changed)
                SELECT %3$s, CASE WHEN known.%4$s IS NULL THEN 'A' ELSE 'M' END,
                             CASE WHEN known.%4$s IS NULL THEN '' ELSE 'I' END
                FROM %5$s w LEFT JOIN (SELECT DISTINCT %6$s FROM %7$s) known ON %8$s
                WHERE NOT EXISTS (SELECT FROM %7$s a WHERE %9$s)
                """.formatted(
                        table,
                        TargetSql.list(columns),
                        TargetSql.list("w", columns),
                        TargetSql.id(key.get(0)),
                        wanted,
                        TargetSql.list(key),
                        active,
                        TargetSql.match("known", "w", key),
                        same));
    }

    /** Adds those of the query's keys that are missing, active and without values. */
    void addKeys(String query) {
        session.execute("""
                INSERT INTO %1$s (%2$s, objvers, changed) SELECT %2$s, 'A', '' FROM (%3$s) q ON CONFLICT DO NOTHING
                """.formatted(table, TargetSql.list(key), query));
    }
}
