package dev.tidemark.capture.postgres;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * The changed rows of one table, as a query with the columns {@code changed_at}, {@code k1}, {@code k2} and so on.
 *
 * @param loggedColumns the table's names for {@code k1}, {@code k2} and so on
 * @param columns all of the table's, as they are now
 * @param rows how many the query gives
 */
public record ChangedRows(
        String table, List<String> loggedColumns, List<BaseColumn> columns, String select, long rows) {

    /** A role may read a partition through its parent alone. The bounds then spare it the other partitions. */
    private static final String MEMBER_SCANS = """
        SELECT CASE WHEN has_table_privilege(oid, 'SELECT') AND has_schema_privilege(relnamespace, 'USAGE')
                         AND NOT row_security_active(oid)
                    THEN format('ONLY %s t', oid::regclass)
                    ELSE format('%s t WHERE tableoid = %s::oid AND %s', ?::text, oid,
                                coalesce(pg_get_partition_constraintdef(oid), 'true')) END
        FROM pg_class WHERE oid = ANY (?::text::oid[]) AND relkind = 'r' ORDER BY oid""";

    /** No rows, but of the right types. It needs no log to exist. */
    public static ChangedRows none(Connection connection, String table, List<String> loggedColumns)
            throws SQLException {
        List<BaseColumn> columns = BaseColumn.of(connection, table);
        String values = Statements.join(loggedColumns, ", ", name -> {
            BaseColumn column = BaseColumn.named(name, columns, table);
            return column.fromLog("NULL::" + column.loggedType()) + " AS k" + (loggedColumns.indexOf(name) + 1);
        });
        return new ChangedRows(
                table, loggedColumns, columns, "SELECT NULL::timestamptz AS changed_at, " + values + " WHERE false", 0);
    }

    /**
     * No statistics know the newest changes, and a planner that expects one row joins without an index. So a branch that
     * is never run raises the estimate by their count.
     */
    public ChangedRows selectedBy(String query, long count) {
        String nulls = Statements.join(
                loggedColumns, ", ", name -> "NULL::" + column(name).bareType());
        return count == 0
                ? this
                : new ChangedRows(
                        table,
                        loggedColumns,
                        columns,
                        query + "\nUNION ALL SELECT NULL, " + nulls + " FROM generate_series(1, " + count
                                + ") WHERE (SELECT false)",
                        count);
    }

    /** @param members partitions and children of which every row counts as changed, at an unknown time */
    public ChangedRows withAllRowsOf(Connection connection, List<Long> members) throws SQLException {
        if (members.isEmpty()) {
            return this;
        }
        StringBuilder query = new StringBuilder(select);
        long count = rows;
        String values =
                Statements.join(loggedColumns, ", ", name -> column(name).operand("t"));
        for (String scan : Statements.strings(
                connection, MEMBER_SCANS, table, "{" + Statements.join(members, ",", String::valueOf) + "}")) {
            count += Statements.number(connection, "SELECT count(*) FROM " + scan);
            query.append("\nUNION ALL SELECT NULL, " + values + " FROM " + scan);
        }
        return new ChangedRows(table, loggedColumns, columns, query.toString(), count);
    }

    public BaseColumn column(String name) {
        return BaseColumn.named(name, columns, table);
    }

    /** What the query calls this column of the table. */
    public String logged(String name) {
        return "k" + (loggedColumns.indexOf(name) + 1);
    }
}
