package dev.tidemark.problem;

import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.transaction.CannotCreateTransactionException;

/** Turns any exception into a problem that is safe to show. */
public final class Failures {
    private static final Logger LOG = LoggerFactory.getLogger(Failures.class);
    private static final int FRAMES_LOGGED = 12;

    /** SQLSTATE classes: connection, resources, operator intervention, and a transaction that timed out idle. */
    private static final Pattern OUTAGE = Pattern.compile("(08|53|57)...|25P03");

    private Failures() {}

    /** Sources and targets translate their own errors, so an SQL error that gets here is the state database's. */
    public static Problem explain(Throwable failure) {
        boolean stateIsDown = false;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Problem problem) {
                return problem;
            }
            stateIsDown |= isOutage(cause);
        }
        if (stateIsDown) {
            return ProblemCode.STATE_UNAVAILABLE.because("The state database does not answer. Try again shortly.");
        }
        String incident = UUID.randomUUID().toString().substring(0, 8);
        LOG.error("Incident {}: {}", incident, withoutMessages(failure));
        return ProblemCode.INTERNAL_ERROR.because(
                "Tidemark failed unexpectedly. Nothing is lost. Look for incident " + incident + " in its log.");
    }

    private static boolean isOutage(Throwable cause) {
        return cause instanceof CannotCreateTransactionException
                || cause instanceof DataAccessResourceFailureException
                || cause instanceof SQLTransientConnectionException
                || (cause instanceof SQLException sql
                        && (OUTAGE.matcher(String.valueOf(sql.getSQLState())).matches()
                                // The pool reports a connection that it has evicted without a state.
                                || "Connection is closed".equals(sql.getMessage())));
    }

    /** Messages may quote rows, so only types, SQL states and frames are logged. */
    private static String withoutMessages(Throwable failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        String state = root instanceof SQLException sql ? " (SQLSTATE " + sql.getSQLState() + ")" : "";
        StackTraceElement[] frames = root.getStackTrace();
        return failure.getClass().getName() + " from " + root.getClass().getName() + state
                + IntStream.range(0, frames.length)
                        .filter(i ->
                                i < FRAMES_LOGGED || frames[i].getClassName().startsWith("dev.tidemark"))
                        .mapToObj(i -> "\n\tat " + frames[i])
                        .collect(Collectors.joining());
    }
}
