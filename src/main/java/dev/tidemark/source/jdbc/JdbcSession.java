package dev.tidemark.source.jdbc;

import dev.tidemark.problem.Problem;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.SourceLimits;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A borrowed connection that another thread can stop. When the last of its snapshots closes, it goes back to its pool
 * rolled back, or not at all.
 */
public final class JdbcSession {
    private final JdbcSource source;
    private final Cancellation cancellation;
    private final Runnable afterClose;
    private final Connection pooled;
    private final Connection connection;
    private final Set<JdbcSnapshot> snapshots = new HashSet<>();
    private Runnable withdraw = () -> {};
    private @Nullable RowCursor cursor;
    private volatile boolean aborted;
    private boolean kept;

    private JdbcSession(JdbcSource source, Cancellation cancellation, Runnable afterClose) throws SQLException {
        this.source = source;
        this.cancellation = cancellation;
        this.afterClose = afterClose;
        this.pooled = source.dataSource().getConnection();
        this.connection = pooled.unwrap(Connection.class);
    }

    static <T> T open(
            JdbcSource source, Cancellation cancellation, Runnable afterClose, JdbcSource.Opening<T> opening) {
        JdbcSession session;
        try {
            session = new JdbcSession(source, cancellation, afterClose);
        } catch (SQLException e) {
            afterClose.run();
            throw source.translate(e);
        }
        try {
            session.withdraw = cancellation.onCancel(session::abort);
            return session.call(connection -> opening.begin(session));
        } catch (RuntimeException | Error e) {
            session.close();
            throw e;
        }
    }

    /** Opens a further session of the same source, if its pool has one to spare. */
    public <T> Optional<T> openSpare(Cancellation itsCancellation, JdbcSource.Opening<T> opening) {
        Semaphore spares = source.dataSource().spares();
        return spares.tryAcquire()
                ? Optional.of(open(source, itsCancellation, spares::release, opening))
                : Optional.empty();
    }

    /** It lacks the pool's wrapper, which would log the server's messages. */
    public Connection connection() {
        return connection;
    }

    public SourceLimits limits() {
        return source.limits();
    }

    public <T> T call(JdbcSource.Work<T> work) {
        try {
            return work.run(connection);
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    public Problem translate(SQLException failure) {
        cancellation.check();
        if (failure.getCause() instanceof SocketTimeoutException) {
            // Else each attempt would leave one more query running.
            abort();
        }
        return source.translate(failure);
    }

    public void abort() {
        aborted = true;
        try {
            source.dialect().abort(connection);
        } catch (SQLException e) {
            // The pool closes what is left of it.
        }
    }

    public boolean isAborted() {
        return aborted;
    }

    SqlSyntax syntax() {
        return source.dialect().syntax();
    }

    /** A connection carries one result at a time, so this closes the cursor before. */
    RowCursor replaceCursor(Supplier<RowCursor> next) {
        closeCursor();
        cursor = next.get();
        return cursor;
    }

    void attach(JdbcSnapshot snapshot) {
        snapshots.add(snapshot);
    }

    void detach(JdbcSnapshot snapshot) {
        if (snapshots.remove(snapshot) && snapshots.isEmpty()) {
            if (kept) {
                closeCursor();
            } else {
                close();
            }
        }
    }

    /** Keeps the transaction open between snapshots, until the returned action, which may be repeated, ends it. */
    public Runnable keep() {
        kept = true;
        return () -> {
            if (kept) {
                kept = false;
                close();
            }
        };
    }

    private void close() {
        try {
            closeCursor();
        } finally {
            withdraw.run();
            if (aborted || !returned()) {
                source.dataSource().evict(pooled);
            }
            afterClose.run();
        }
    }

    private void closeCursor() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }

    private boolean returned() {
        try {
            source.dialect().rollback(connection);
            pooled.close();
            return true;
        } catch (SQLException e) {
            return false;
        }
    }
}
