package dev.tidemark.capture.trigger.postgres;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The changed rows of one table, as a query with the columns {@code changed_at}, {@code k1}, {@code k2} and so on.
 *
 * @param columns all of the table's, as they are now
 * @param rows how many the query gives
 */
record Changes(ChangeLog log, List<TableColumn> columns, String select, long rows) {

    /**
     * A log's statistics never know its newest rows, and a planner that expects one row joins without an index. So the
     * rows are counted first, and a branch that is never run raises the estimate by that count.
     */
    private static final String LOGGED = """
            SELECT changed_at, {values} FROM {log} WHERE {range}
            UNION ALL SELECT NULL, {nulls} FROM generate_series(1, {rows}) WHERE (SELECT false)""";

    /** A role may read a partition through its parent alone. The bounds then spare it the other partitions. */
    private static final String MEMBER_SCANS = """
            SELECT CASE WHEN has_table_privilege(oid, 'SELECT') AND has_schema_privilege(relnamespace, 'USAGE')
                             AND NOT row_security_active(oid)
                        THEN format('ONLY %s t', oid::regclass)
                        ELSE format('%s t WHERE tableoid = %s::oid AND %s', {tableText}, oid,
                                    coalesce(pg_get_partition_constraintdef(oid), 'true')) END
            FROM pg_class WHERE oid = ANY ({oids}) AND relkind = 'r' ORDER BY oid""";

    /** @param newMembers partitions and children of which every row counts as changed, at an unknown time */
    static Changes between(Connection connection, ChangeLog log, TxSnapshot from, TxSnapshot to, List<Long> newMembers)
            throws SQLException {
        Changes none = none(connection, log);
        List<String> parts = new ArrayList<>(List.of(none.select));
        String range = from.until(to);
        long rows = Sql.number(connection, "SELECT count(*) FROM " + log.name().table() + " WHERE " + range);
        if (rows > 0) {
            parts.set(
                    0,
                    log.fill(
                            LOGGED,
                            Map.of(
                                    "values",
                                            log.each(
                                                    ", ",
                                                    (column, n) -> none.column(column.name())
                                                                    .fromLog("k" + n) + " AS k" + n),
                                    "nulls",
                                            log.each(
                                                    ", ",
                                                    (column, n) -> "NULL::"
                                                            + none.column(column.name())
                                                                    .bareType()),
                                    "range", range,
                                    "rows", String.valueOf(rows))));
        }
        if (!newMembers.isEmpty()) {
            String values =
                    log.each(", ", (column, n) -> none.column(column.name()).operand("t"));
            for (String scan :
                    Sql.strings(connection, log.fill(MEMBER_SCANS, Map.of("oids", Sql.numbers(newMembers))))) {
                rows += Sql.number(connection, "SELECT count(*) FROM " + scan);
                parts.add("SELECT NULL, " + values + " FROM " + scan);
            }
        }
        return new Changes(log, none.columns, String.join("\nUNION ALL ", parts), rows);
    }

    /** No rows, but of the right types. It needs no log to exist. */
    static Changes none(Connection connection, ChangeLog log) throws SQLException {
        List<TableColumn> columns = TableColumn.of(connection, log.table());
        String values = log.each(", ", (logged, n) -> {
            TableColumn column = TableColumn.named(logged.name(), columns, log.table());
            return column.fromLog("NULL::" + column.loggedType()) + " AS k" + n;
        });
        return new Changes(log, columns, "SELECT NULL::timestamptz AS changed_at, " + values + " WHERE false", 0);
    }

    TableColumn column(String name) {
        return TableColumn.named(name, columns, log.table());
    }

    /** What the query calls this column of the table. */
    String logged(String name) {
        return "k" + (log.columns().stream().map(TableColumn::name).toList().indexOf(name) + 1);
    }
}
