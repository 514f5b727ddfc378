package dev.tidemark.format;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Reads Parquet with a reader that shares no code with our writer. */
final class DuckDb {

    private DuckDb() {}

    /** Each row as its values' text, joined by bars. The query finds the file as {@code t}, and its footer as {@code chunks}. */
    static List<String> query(byte[] parquet, String sql) throws IOException, SQLException {
        Path file = Files.write(Files.createTempFile("tidemark", ".parquet"), parquet);
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            statement.execute("SET autoinstall_known_extensions = false; SET TimeZone = 'UTC'");
            statement.execute("CREATE VIEW t AS FROM read_parquet('" + file + "')");
            statement.execute("CREATE VIEW chunks AS FROM parquet_metadata('" + file + "')");
            ResultSet result = statement.executeQuery("SELECT COLUMNS(*)::VARCHAR FROM (" + sql + ")");
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> values = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    values.add(result.getString(i));
                }
                rows.add(String.join("|", values));
            }
            return rows;
        } finally {
            Files.delete(file);
        }
    }

    static List<String> columns(byte[] parquet) throws IOException, SQLException {
        return query(parquet, "SELECT column_name || ' ' || column_type FROM (DESCRIBE t)");
    }
}
