package dev.tidemark.source.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.source.SourceLimits;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Turns PostgreSQL's errors into problems. A server's message is repeated only where it cannot hold a row's value. */
final class PostgresErrors {
    private final String connection;

    PostgresErrors(String connection) {
        this.connection = connection;
    }

    Problem translate(SQLException failure) {
        String state = Objects.requireNonNullElse(failure.getSQLState(), "08003");
        String setting = "tidemark.connections." + connection;
        if (failure.getCause() instanceof SocketTimeoutException) {
            return unavailable(state, SourceLimits.SILENT);
        }
        return switch (state) {
            case "28000", "28P01", "08004" ->
                unavailable(state, "refused the login. Check " + setting + ".username, .password and pg_hba.conf.");
            case "3D000" -> unavailable(state, "has no such database. Check " + setting + ".url.");
            case "55P03" ->
                unavailable(
                        state,
                        "did not grant a lock within tidemark.source.lock-timeout. Try again when the DDL or"
                                + " maintenance that holds it has ended.");
            case "57014" ->
                unavailable(state, "cancelled the query. If it happens again, raise the role's statement_timeout.");
            case "40001", "40P01", "72000" ->
                unavailable(state, "ended the query over a conflict with another transaction. Try again.");
            case "25006" ->
                ProblemCode.INVALID_DEFINITION.because("Sources are read in a read-only transaction, but this"
                        + " writes or locks rows" + quoted(failure) + ". Use a query or function that only reads.");
            case "42501" -> missingPrivilege(failure);
            case "42P01", "42703", "3F000" ->
                ProblemCode.INVALID_DEFINITION.because("A table or column does not exist in '" + connection + "'"
                        + quoted(failure) + ". Correct the definition, or restore what it names.");
            default -> byClass(state, failure);
        };
    }

    /** Names the column if the server refused one of the literals in {@code sql}. */
    static Optional<Problem> misfit(SQLException failure, String sql, List<Column> columns) {
        ServerErrorMessage server = serverMessage(failure);
        if (server == null
                || server.getPosition() == 0
                || !String.valueOf(failure.getSQLState()).startsWith("22")) {
            return Optional.empty();
        }
        int characters = Math.min(server.getPosition() - 1, sql.codePointCount(0, sql.length()));
        String before = sql.substring(0, sql.offsetByCodePoints(0, characters));
        return columns.stream()
                .filter(column -> before.contains("." + PostgresSql.identifier(column.name())))
                .max(Comparator.comparingInt(column -> before.lastIndexOf("." + PostgresSql.identifier(column.name()))))
                .map(PostgresLiterals::misfit);
    }

    private Problem byClass(String state, SQLException failure) {
        return switch (state.substring(0, Math.min(2, state.length()))) {
            case "08", "57", "58", "25" ->
                unavailable(state, "does not answer, or ended the connection. Try again when it is back.");
            case "53" -> unavailable(state, "is out of connections, memory or disk space. Try again shortly.");
            case "42", "0A" ->
                ProblemCode.INVALID_DEFINITION.because("PostgreSQL refuses the statement" + quoted(failure)
                        + " (SQLSTATE " + state + "). Correct the query, key or filter.");
            case "22" -> sourceError(state, "could not compute or convert a value");
            case "P0" -> sourceError(state, "ran a function that raised an error");
            case "55" ->
                "FATAL".equals(severity(failure))
                        ? unavailable(state, "does not accept connections. Try again when it does.")
                        : sourceError(state, "has an object that is not ready, such as an unpopulated view");
            default -> sourceError(state, "failed the statement");
        };
    }

    private Problem missingPrivilege(SQLException failure) {
        ServerErrorMessage server = serverMessage(failure);
        if (server != null && "check_enable_rls".equals(server.getRoutine())) {
            return ProblemCode.MISSING_PRIVILEGE.because("Row security could hide rows from the role of '" + connection
                    + "'" + quoted(failure) + ". Run ALTER ROLE ... BYPASSRLS, or read a view whose owner is exempt.");
        }
        return ProblemCode.MISSING_PRIVILEGE.because(
                "The role of '" + connection + "' lacks a privilege" + quoted(failure) + ". Have its DBA grant it.");
    }

    private Problem unavailable(String state, String what) {
        return ProblemCode.SOURCE_UNAVAILABLE.because(
                "The source '" + connection + "' " + what + " (SQLSTATE " + state + ")");
    }

    private Problem sourceError(String state, String what) {
        return ProblemCode.SOURCE_ERROR.because("The source '" + connection + "' " + what + " (SQLSTATE " + state
                + "). Its message may quote data, so look for it in the server's log.");
    }

    /** Safe are the parser's complaints about our own statement, and the server's own checks of what is allowed. */
    private static String quoted(SQLException failure) {
        ServerErrorMessage server = serverMessage(failure);
        if (server == null) {
            return "";
        }
        boolean aboutOurText = server.getPosition() > 0 && server.getWhere() == null;
        boolean aboutPermission = Set.of("aclcheck_error", "check_enable_rls", "PreventCommandIfReadOnly")
                .contains(String.valueOf(server.getRoutine()));
        return aboutOurText || aboutPermission ? ": " + server.getMessage() : "";
    }

    private static @Nullable String severity(SQLException failure) {
        ServerErrorMessage server = serverMessage(failure);
        return server == null ? null : server.getSeverity();
    }

    private static @Nullable ServerErrorMessage serverMessage(SQLException failure) {
        return failure instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
    }
}
