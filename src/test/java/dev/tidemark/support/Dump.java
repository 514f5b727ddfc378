package dev.tidemark.support;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.flywaydb.core.Flyway;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/**
 * What {@code pg_dump} keeps of a state database: its rows and sequences, from one snapshot. The embedded PostgreSQL
 * comes without that program, and an older one refuses a newer server.
 */
public record Dump(Map<String, String> rowsByTable, List<String> sequences) {
    public static Dump of(TestDatabase state) throws SQLException, IOException {
        Map<String, String> rows = new HashMap<>();
        try (Connection connection = state.begin("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")) {
            for (String table : state.strings("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) {
                StringWriter text = new StringWriter();
                copying(connection).copyOut("COPY " + table + " TO STDOUT", text);
                rows.put(table, text.toString());
            }
        }
        return new Dump(rows, state.strings("""
                SELECT format('SELECT setval(%L, %s)', sequencename, last_value) FROM pg_sequences
                WHERE last_value IS NOT NULL"""));
    }

    /** Replaces all that the database holds. */
    public void restoreInto(TestDatabase state) throws SQLException, IOException {
        state.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
        Flyway.configure().dataSource(state.dataSource()).load().migrate();
        // That role checks no foreign key, so the tables may come in any order.
        try (Connection connection = state.begin(
                "SET session_replication_role = replica; TRUNCATE " + String.join(", ", rowsByTable.keySet()))) {
            for (Map.Entry<String, String> table : rowsByTable.entrySet()) {
                copying(connection)
                        .copyIn("COPY " + table.getKey() + " FROM STDIN", new StringReader(table.getValue()));
            }
            connection.commit();
        }
        sequences.forEach(state::execute);
    }

    private static CopyManager copying(Connection connection) throws SQLException {
        return connection.unwrap(PGConnection.class).getCopyAPI();
    }
}
