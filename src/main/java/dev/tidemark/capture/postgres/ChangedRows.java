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

    public ChangedRows selectedBy(String query, long count) {
        return new ChangedRows(table, loggedColumns, columns, query, count);
    }

    public BaseColumn column(String name) {
        return BaseColumn.named(name, columns, table);
    }

    /** What the query calls this column of the table. */
    String logged(String name) {
        return "k" + (loggedColumns.indexOf(name) + 1);
    }
}
