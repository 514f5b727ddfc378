package dev.tidemark.sink.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Says why a target refused, from the SQLSTATE and the names in the error. The server's own words quote rows. */
final class TargetErrors {
    private static final Pattern OUTAGE = Pattern.compile("(08|53|57|40)...|55P03|25P03|55000|TM429");

    /** By SQLSTATE, or by its class. */
    private static final Map<String, String> CAUSES = Map.ofEntries(
            Map.entry("08", "it does not answer"),
            Map.entry("0A000", "it does not support this change"),
            Map.entry("21000", "two keys of the source count as one there"),
            Map.entry("22", "a value does not fit the type of its column"),
            Map.entry("22001", "a value is too long for its column"),
            Map.entry("22003", "a number is too large for its column"),
            Map.entry("22007", "a value is no date or time"),
            Map.entry(
                    "22008", "a date or time does not exist, as 0000-00-00 in a key does not; a text column takes it"),
            Map.entry("22021", "a key holds a NUL character, which PostgreSQL cannot store"),
            Map.entry("22P05", "a text holds a character that the database's encoding lacks"),
            Map.entry("23", "a row breaks a constraint"),
            Map.entry("23502", "a NOT NULL column would be NULL"),
            Map.entry("23503", "a row breaks a foreign key"),
            Map.entry("23505", "a row repeats a value that must be unique"),
            Map.entry("23514", "a row breaks a check constraint, or fits no partition"),
            Map.entry("25006", "it is read-only"),
            Map.entry("25P03", "it ended a transaction that had been idle too long"),
            Map.entry("28", "it refuses the user name or the password"),
            Map.entry("3D000", "the database does not exist"),
            Map.entry("3F000", "a schema is missing"),
            Map.entry("40", "it broke a deadlock with another session"),
            Map.entry(
                    "42501",
                    "the role lacks a privilege; it needs TEMPORARY on the database, USAGE and CREATE on"
                            + " the schema (CREATE on the database for a new one), and to own or write the tables"),
            Map.entry("42703", "a column is missing"),
            Map.entry("42804", "a column has another type than expected"),
            Map.entry("428C9", "a column is GENERATED ALWAYS, and takes no value"),
            Map.entry("42P01", "a table is missing"),
            Map.entry("42P10", "the table has no unique index on the key"),
            Map.entry("53", "it is out of memory or connections"),
            Map.entry("53100", "its disk is full"),
            Map.entry("54", "a row or a key is larger than PostgreSQL allows"),
            Map.entry("55000", "it is not ready for this, as when it accepts no connections"),
            Map.entry("55P03", "another session held a lock for longer than tidemark.targets.lock-timeout"),
            Map.entry("57", "it ended the session or the statement, or is not up"),
            Map.entry("P0", "one of its triggers raised an error"),
            Map.entry("TM429", "all connections of its pool-size are in use"));

    private TargetErrors() {}

    static Problem explain(String warehouse, SQLException failure) {
        return explain(warehouse, failure, "");
    }

    /** The context reads {@code COPY orders, line 7, column amount: "value"}; other languages give no place. */
    static Problem explainCopy(
            String warehouse,
            SQLException failure,
            TableName table,
            List<String> columns,
            Function<Long, String> placeOfLine) {
        String context = server(failure).map(ServerErrorMessage::getWhere).orElse("");
        Matcher line = Pattern.compile("(?m)^COPY " + Pattern.quote(table.name()) + ", line (\\d{1,18})")
                .matcher(context);
        if (!line.find()) {
            return explain(warehouse, failure);
        }
        String column = columns.stream()
                .filter(name -> context.startsWith(", column " + name + ":", line.end()))
                .map(name -> ", in the column '" + name + "'")
                .findFirst()
                .orElse("");
        return explain(warehouse, failure, " It is " + placeOfLine.apply(Long.valueOf(line.group(1))) + column + ".");
    }

    private static Problem explain(String warehouse, SQLException failure, String place) {
        // The pool reports a timeout, and a connection that it has evicted, without a state.
        String state = Objects.requireNonNullElse(failure.getSQLState(), "08006");
        String cause = CAUSES.getOrDefault(state, CAUSES.getOrDefault(state.substring(0, 2), "its log has the cause"));
        ProblemCode code = OUTAGE.matcher(state).matches() ? ProblemCode.TARGET_UNAVAILABLE : ProblemCode.TARGET_ERROR;
        String names = server(failure).map(TargetErrors::namesIn).orElse("");
        return code.because(
                "The target '" + warehouse + "' failed: " + cause + " (SQLSTATE " + state + names + ")." + place);
    }

    private static String namesIn(ServerErrorMessage error) {
        return named("table", error.getTable())
                + named("column", error.getColumn())
                + named("constraint", error.getConstraint());
    }

    private static String named(String kind, @Nullable String name) {
        return name == null ? "" : ", " + kind + " '" + name + "'";
    }

    private static Optional<ServerErrorMessage> server(SQLException failure) {
        return failure instanceof PSQLException postgres
                ? Optional.ofNullable(postgres.getServerErrorMessage())
                : Optional.empty();
    }
}
