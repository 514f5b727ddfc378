package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.capture.postgres.ChangedRows;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TxSnapshot;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The rows of a change log between two snapshots. */
final class LoggedChanges {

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

    private LoggedChanges() {}

    /** @param newMembers partitions and children of which every row counts as changed, at an unknown time */
    static ChangedRows between(
            Connection connection, PostgresChangeLog log, TxSnapshot from, TxSnapshot to, List<Long> newMembers)
            throws SQLException {
        ChangedRows none = ChangedRows.none(connection, log.table(), log.columnNames());
        String range = from.until(to);
        long rows = Statements.number(
                connection, "SELECT count(*) FROM " + log.name().table() + " WHERE " + range);
        List<String> parts = new ArrayList<>(List.of(rows == 0 ? none.select() : logged(log, none, range, rows)));
        if (!newMembers.isEmpty()) {
            String values =
                    log.each(", ", (column, n) -> none.column(column.name()).operand("t"));
            for (String scan : Statements.strings(
                    connection, log.fill(MEMBER_SCANS, Map.of("oids", Statements.numbers(newMembers))))) {
                rows += Statements.number(connection, "SELECT count(*) FROM " + scan);
                parts.add("SELECT NULL, " + values + " FROM " + scan);
            }
        }
        return none.selectedBy(String.join("\nUNION ALL ", parts), rows);
    }

    private static String logged(PostgresChangeLog log, ChangedRows table, String range, long rows) {
        String values =
                log.each(", ", (column, n) -> table.column(column.name()).fromLog("k" + n) + " AS k" + n);
        String nulls = log.each(
                ", ", (column, n) -> "NULL::" + table.column(column.name()).bareType());
        return log.fill(LOGGED, Map.of("values", values, "nulls", nulls, "range", range, "rows", String.valueOf(rows)));
    }
}
