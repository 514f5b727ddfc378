package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.capture.postgres.ChangedRows;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TxSnapshot;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The rows of a change log between two snapshots. */
final class LoggedChanges {
    private LoggedChanges() {}

    /** @param newMembers partitions and children of which every row counts as changed, at an unknown time */
    static ChangedRows between(
            Connection connection, PostgresChangeLog log, TxSnapshot from, TxSnapshot to, List<Long> newMembers)
            throws SQLException {
        ChangedRows none = ChangedRows.none(connection, log.table(), log.columnNames());
        String logged = " FROM " + log.name().table() + " WHERE " + from.until(to);
        String values = log.each(", ", (column, n) -> none.column(column.name()).fromLog("k" + n) + " AS k" + n);
        return none.selectedBy(
                        "SELECT changed_at, " + values + logged,
                        Statements.number(connection, "SELECT count(*)" + logged))
                .withAllRowsOf(connection, newMembers);
    }
}
