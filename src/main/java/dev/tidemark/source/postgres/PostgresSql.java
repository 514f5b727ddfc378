package dev.tidemark.source.postgres;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.RowMapperResultSetExtractor;

/** The one place where names and values become SQL text. COPY takes no parameters, so every value passes here. */
public final class PostgresSql {

    private PostgresSql() {}

    public static String identifier(String name) {
        return '"' + withoutNul(name).replace("\"", "\"\"") + '"';
    }

    /** A string constant that reads the same under either value of {@code standard_conforming_strings}. */
    public static String text(String value) {
        String quoted = '\'' + withoutNul(value).replace("'", "''") + '\'';
        return value.indexOf('\\') < 0 ? quoted : 'E' + quoted.replace("\\", "\\\\");
    }

    /**
     * A constant to compare with the column, from the spelling of {@code Row.text} or as a user typed it. It never has
     * the column's length or scale, which would cut the value.
     */
    public static String literal(Column column, String value) {
        return PostgresLiterals.of(column, value);
    }

    public static void execute(Connection connection, String statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(statements);
        }
    }

    /** The first column of each row. */
    public static List<String> strings(Connection connection, String sql, Object... parameters) throws SQLException {
        return list(connection, sql, (row, number) -> row.getString(1), parameters);
    }

    /** Runs a query with parameters, and maps its rows. */
    public static <T> List<T> list(Connection connection, String sql, RowMapper<T> mapper, Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            try (ResultSet rows = statement.executeQuery()) {
                return new RowMapperResultSetExtractor<>(mapper).extractData(rows);
            }
        }
    }

    private static String withoutNul(String text) {
        if (text.indexOf('\0') >= 0) {
            throw ProblemCode.INVALID_VALUE.because("PostgreSQL has no name or text with a NUL character. Remove it.");
        }
        return text;
    }
}
