package dev.tidemark.source.mysql;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.jdbc.core.RowMapper;

/** The one place where names and values become SQL text, and the two ways to run it. */
public final class MysqlSql {
    /** Starts each of our statements. None writes to an application's table, so the pointer guard waits for none. */
    public static final String OUR_MARK = "/* tidemark */";

    private MysqlSql() {}

    public static String identifier(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    /** A string constant that reads the same with and without NO_BACKSLASH_ESCAPES. */
    public static String text(String value) {
        if (value.chars().anyMatch(character -> character == '\\' || character < ' ')) {
            return "_utf8mb4 X'" + HexFormat.of().formatHex(value.getBytes(StandardCharsets.UTF_8)) + "'";
        }
        return "'" + value.replace("'", "''") + "'";
    }

    /** A text's own bytes, whatever its character set, which tell apart what a collation calls equal. */
    public static String bytes(String text) {
        return "CAST(CONVERT(" + text + " USING utf8mb4) AS BINARY)";
    }

    public static int execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(OUR_MARK + sql);
            return statement.getUpdateCount();
        }
    }

    /** For small results, which are held in memory. */
    public static <T> List<T> list(Connection connection, String sql, RowMapper<T> mapper) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            try (ResultSet rows = statement.executeQuery(OUR_MARK + sql)) {
                List<T> mapped = new ArrayList<>();
                while (rows.next()) {
                    mapped.add(mapper.mapRow(rows, mapped.size()));
                }
                return mapped;
            }
        }
    }

    public static List<String> strings(Connection connection, String sql) throws SQLException {
        return list(connection, sql, (row, number) -> row.getString(1));
    }

    /** The second column by the first. */
    public static Map<String, String> map(Connection connection, String sql) throws SQLException {
        Map<String, String> map = new TreeMap<>();
        list(connection, sql, (row, number) -> Map.entry(row.getString(1), row.getString(2)))
                .forEach(entry -> map.put(entry.getKey(), entry.getValue()));
        return map;
    }
}
