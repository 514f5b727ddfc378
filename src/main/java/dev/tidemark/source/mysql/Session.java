package dev.tidemark.source.mysql;

import dev.tidemark.problem.Problem;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.SourcePool;
import java.sql.Connection;
import java.sql.SQLException;

/** A borrowed connection that another thread can stop. It goes back to its pool rolled back, or not at all. */
final class Session {
    private final SourcePool pool;
    private final MysqlErrors errors;
    private final Cancellation cancellation;
    private final Connection pooled;
    private final Connection driverConnection;
    private Runnable withdraw = () -> {};
    private volatile boolean aborted;
    private boolean closed;

    Session(SourcePool pool, MysqlErrors errors, Cancellation cancellation) throws SQLException {
        this.pool = pool;
        this.errors = errors;
        this.cancellation = cancellation;
        this.pooled = pool.getConnection();
        this.driverConnection = pooled.unwrap(org.mariadb.jdbc.Connection.class);
    }

    void beginReading() throws SQLException {
        withdraw = cancellation.onCancel(this::abort);
        MysqlSql.execute(driverConnection, "START TRANSACTION READ ONLY");
    }

    /** Without the pool's wrapper, which would log the server's messages. */
    Connection driverConnection() {
        return driverConnection;
    }

    Problem translate(SQLException failure) {
        cancellation.check();
        return errors.translate(failure);
    }

    /** Where a statement is blocked, the driver has the server kill it. */
    void abort() {
        aborted = true;
        try {
            driverConnection.abort(Runnable::run);
        } catch (SQLException e) {
            // The pool closes what is left of it.
        }
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        withdraw.run();
        if (aborted || !returned()) {
            pool.evict(pooled);
        }
    }

    private boolean returned() {
        try {
            MysqlSql.execute(driverConnection, "ROLLBACK");
            pooled.close();
            return true;
        } catch (SQLException e) {
            return false;
        }
    }
}
