package dev.tidemark.source.standard;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.SourceLimits;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.sql.SQLTransientException;
import java.util.Objects;
import java.util.stream.Stream;

/** Turns failures into problems by their SQLSTATE. An unknown driver's message may quote rows, so it is left out. */
final class StandardErrors {
    static final String DENIED = "42501";
    static final String LOCKED = "40001";

    private StandardErrors() {}

    static Problem translate(String connection, SQLException failure, String state) {
        String source = "The source '" + connection + "' ";
        String setting = "tidemark.connections." + connection;
        String codes = " (error " + failure.getErrorCode()
                + (failure.getSQLState() == null ? "" : ", SQLSTATE " + failure.getSQLState()) + ")";
        if (state.equals(DENIED) || state.equals("42502")) {
            return ProblemCode.MISSING_PRIVILEGE.because(
                    "The user of '" + connection + "' lacks a privilege" + codes + ". Have its DBA grant SELECT.");
        }
        if (state.startsWith("28")) {
            return ProblemCode.SOURCE_UNAVAILABLE.because(
                    source + "refused the login" + codes + ". Check " + setting + ".username and .password.");
        }
        if (hasCause(failure, SocketTimeoutException.class)) {
            return ProblemCode.SOURCE_UNAVAILABLE.because(source + SourceLimits.SILENT);
        }
        if (isOutage(failure, state)) {
            return ProblemCode.SOURCE_UNAVAILABLE.because(source + "does not answer, or ended the connection" + codes
                    + ". Try again when it is back, or check " + setting + ".url.");
        }
        if (state.startsWith("40") || failure instanceof SQLTransientException) {
            return ProblemCode.SOURCE_UNAVAILABLE.because(
                    source + "ended the query over a lock or a time limit" + codes + ". Try again.");
        }
        if (state.startsWith("22")) {
            return ProblemCode.INVALID_VALUE.because(source + "cannot convert or compare a value" + codes
                    + ". Check the filters against their columns' types.");
        }
        return ProblemCode.SOURCE_ERROR.because(
                source + "failed the statement" + codes + ". Its message may quote data, so it is left out.");
    }

    static boolean isOutage(SQLException failure, String state) {
        return state.startsWith("08")
                || failure instanceof SQLNonTransientConnectionException
                || failure instanceof SQLTransientConnectionException
                || failure instanceof SQLRecoverableException
                || hasCause(failure, IOException.class);
    }

    private static boolean hasCause(Throwable failure, Class<? extends Throwable> kind) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).anyMatch(kind::isInstance);
    }
}
