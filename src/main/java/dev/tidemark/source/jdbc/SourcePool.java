package dev.tidemark.source.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.pool.HikariPool;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.SourceLimits;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.AbstractDataSource;

/** A pool that connects on request, and tells a busy pool from a source that is down. */
public final class SourcePool extends AbstractDataSource {
    /** Not a state of any database: every connection of the pool is in use. */
    static final String BUSY = "TM429";

    private static final long SLICE_MILLIS = 100;

    private final HikariPool hikari;
    private final int size;
    private final Semaphore spares;
    private final Duration connectTimeout;
    private final AtomicReference<@Nullable SQLException> lastRefusal = new AtomicReference<>();

    SourcePool(String name, ConnectionSettings settings, SourceLimits limits, Dialect dialect) {
        this.size = settings.poolSize();
        this.spares = new Semaphore(size / 4);
        this.connectTimeout = limits.connectTimeout();
        HikariConfig config = new HikariConfig();
        config.setPoolName("source-" + name);
        config.setDataSource(new Unpooled(dialect));
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(0);
        config.setIdleTimeout(Duration.ofMinutes(2).toMillis());
        config.setInitializationFailTimeout(-1);
        config.validate();
        hikari = new HikariPool(config);
    }

    /** Hikari would retry a refused connection until its timeout; waiting in slices reports the refusal at once. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public Connection getConnection() throws SQLException {
        SQLException earlier = lastRefusal.get();
        long deadline = System.nanoTime() + connectTimeout.toNanos();
        do {
            try {
                Connection connection = hikari.getConnection(SLICE_MILLIS);
                if (answers(connection)) {
                    return connection;
                }
                evict(connection);
            } catch (SQLTransientConnectionException e) {
                SQLException refusal = lastRefusal.get();
                if (refusal != null && refusal != earlier && hikari.getActiveConnections() == 0) {
                    throw refusal;
                }
            }
        } while (System.nanoTime() - deadline <= 0);
        String state = hikari.getActiveConnections() >= size ? BUSY : "08001";
        throw new SQLTransientConnectionException("No connection in time", state);
    }

    /** Hikari trusts a connection for 500 ms after its last use, so a source that is back would seem down. */
    private boolean answers(Connection connection) throws SQLException {
        return connection.isValid((int) Math.max(1, connectTimeout.toSeconds()));
    }

    @Override
    public Connection getConnection(String username, String password) throws SQLException {
        throw new SQLFeatureNotSupportedException("A connection has one role");
    }

    /** For connections that only speed a read up. They get a quarter of the pool, so that they starve no run. */
    Semaphore spares() {
        return spares;
    }

    void evict(Connection connection) {
        hikari.evictConnection(connection);
    }

    /** Replaces every connection, each once it is idle. */
    public void renew() {
        hikari.softEvictConnections();
    }

    void close() {
        try {
            hikari.shutdown();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private final class Unpooled extends AbstractDataSource {
        private final Dialect dialect;

        Unpooled(Dialect dialect) {
            this.dialect = dialect;
        }

        @Override
        public Connection getConnection() throws SQLException {
            try {
                return dialect.connect();
            } catch (SQLException e) {
                lastRefusal.set(e);
                throw e;
            }
        }

        @Override
        public Connection getConnection(String username, String password) throws SQLException {
            return getConnection();
        }

        /** Hikari sets this, but the dialect has its own limit. */
        @Override
        public void setLoginTimeout(int seconds) {}

        /** How long a closing pool waits for a connection that is being opened. With 0 it warns of one that is idle. */
        @Override
        public int getLoginTimeout() {
            return 1;
        }
    }
}
