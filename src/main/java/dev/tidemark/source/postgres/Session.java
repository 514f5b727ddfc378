package dev.tidemark.source.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.source.SourcePool;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;

/** A borrowed connection that another thread can stop. It goes back to its pool rolled back, or not at all. */
final class Session {
    private final SourcePool pool;
    private final PostgresErrors errors;
    private final SourceLimits limits;
    private final Cancellation cancellation;
    private final Connection connection;
    private final QueryExecutor executor;
    private Runnable withdraw = () -> {};
    private volatile boolean aborted;
    private boolean closed;

    private Session(SourcePool pool, PostgresErrors errors, SourceLimits limits, Cancellation cancellation)
            throws SQLException {
        this.pool = pool;
        this.errors = errors;
        this.limits = limits;
        this.cancellation = cancellation;
        this.connection = pool.getConnection();
        this.executor = connection.unwrap(BaseConnection.class).getQueryExecutor();
    }

    static Session borrow(SourcePool pool, PostgresErrors errors, SourceLimits limits, Cancellation cancellation) {
        Session session;
        try {
            session = new Session(pool, errors, limits, cancellation);
        } catch (SQLException e) {
            throw errors.translate(e);
        }
        try {
            session.withdraw = cancellation.onCancel(session::abort);
            return session;
        } catch (Problem cancelled) {
            session.close();
            throw cancelled;
        }
    }

    Connection connection() {
        return connection;
    }

    QueryExecutor executor() {
        return executor;
    }

    SourceLimits limits() {
        return limits;
    }

    boolean isAborted() {
        return aborted;
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    Problem translate(SQLException failure) {
        return translate(failure, "", List.of());
    }

    Problem translate(SQLException failure, String sql, List<Column> columns) {
        cancellation.check();
        if (failure.getCause() instanceof SocketTimeoutException) {
            // Else each attempt would leave one more query running.
            abort();
        }
        return errors.translate(failure, sql, columns);
    }

    /** Closing the socket frees our thread. A server that sorts or waits for a lock notices only the cancel request. */
    void abort() {
        aborted = true;
        executor.abort();
        try {
            executor.sendQueryCancel();
        } catch (SQLException e) {
            // The server then ends the query when it next writes to the closed socket.
        }
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        withdraw.run();
        if (aborted || !returned()) {
            pool.evict(connection);
        }
    }

    private boolean returned() {
        try {
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
            connection.close();
            return true;
        } catch (SQLException e) {
            return false;
        }
    }
}
