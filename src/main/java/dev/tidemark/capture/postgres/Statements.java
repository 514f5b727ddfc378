package dev.tidemark.capture.postgres;

import dev.tidemark.source.jdbc.JdbcSource;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;

/** Statements from templates, and the few ways to run them. */
public final class Statements {

    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)}");

    private Statements() {}

    /** Fills each {@code {name}} in one pass, so that braces in a user's names stay text. */
    public static String fill(String template, Map<String, String> values) {
        return PLACEHOLDER
                .matcher(template)
                .replaceAll(found ->
                        Matcher.quoteReplacement(Objects.requireNonNull(values.get(found.group(1)), found.group())));
    }

    /** With a tag that the text does not hold. */
    public static String dollarQuoted(String tag, String text) {
        String quote = "$" + tag + "$";
        return text.contains(quote) ? dollarQuoted(tag + "_", text) : quote + "\n" + text + quote;
    }

    public static <T> String join(Collection<T> items, String separator, Function<T, String> spelling) {
        return items.stream().map(spelling).collect(Collectors.joining(separator));
    }

    /** A constant for an array of numbers, which takes its type from where it stands. */
    public static String numbers(Collection<Long> values) {
        return "'{" + join(values, ",", String::valueOf) + "}'";
    }

    public static void execute(Connection connection, String statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(statements);
        }
    }

    public static int update(Connection connection, String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            new ArgumentPreparedStatementSetter(parameters).setValues(statement);
            return statement.executeUpdate();
        }
    }

    public static List<String> strings(Connection connection, String sql, Object... parameters) throws SQLException {
        return PostgresSql.list(connection, sql, (row, number) -> row.getString(1), parameters);
    }

    public static long number(Connection connection, String sql, Object... parameters) throws SQLException {
        return PostgresSql.list(connection, sql, (row, number) -> row.getLong(1), parameters)
                .get(0);
    }

    /** Whether the query finds a row. */
    public static boolean exists(Connection connection, String sql, Object... parameters) throws SQLException {
        return number(connection, "SELECT EXISTS (" + sql + ")::int", parameters) == 1;
    }

    /** One transaction, which may write even if the role's default is to read only. */
    public static <T> T transaction(Connection connection, JdbcSource.Work<T> work) throws SQLException {
        connection.setAutoCommit(false);
        try {
            execute(connection, "SET TRANSACTION READ WRITE");
            T result = work.run(connection);
            connection.commit();
            return result;
        } finally {
            if (!connection.isClosed()) {
                connection.rollback();
                connection.setAutoCommit(true);
            }
        }
    }

    public static boolean isStandby(Connection connection) throws SQLException {
        return exists(connection, "SELECT WHERE pg_is_in_recovery()");
    }

    public static boolean isLockTimeout(SQLException failure) {
        return "55P03".equals(failure.getSQLState()) || "40P01".equals(failure.getSQLState());
    }

    public static boolean isMissingTable(SQLException failure) {
        return "42P01".equals(failure.getSQLState()) || "3F000".equals(failure.getSQLState());
    }
}
