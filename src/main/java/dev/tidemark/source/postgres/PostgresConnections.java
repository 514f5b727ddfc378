package dev.tidemark.source.postgres;

import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.SourceLimits;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import org.postgresql.Driver;
import org.postgresql.core.BaseConnection;

/** Opens connections that behave alike on every server, directly or through a pooler. */
record PostgresConnections(ConnectionSettings settings, SourceLimits limits) {
    private static final String PINNED = """
            SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD'; SET IntervalStyle = 'postgres';
            SET extra_float_digits = 3; SET bytea_output = 'hex'; SET xmlbinary = 'base64';
            SET standard_conforming_strings = on; SET array_nulls = on; SET quote_all_identifiers = off;
            SET client_min_messages = 'error'; SET jit = off; SET lock_timeout = %d;
            """;

    /** The keepalives end the locks and the snapshot of a host that has vanished, which would else last for hours. */
    private static final String FOR_OWN_SESSION = """
            SET default_transaction_isolation = 'read committed';
            SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 6""";

    private static final String FOR_ONE_TRANSACTION = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED";

    Connection open() throws SQLException {
        Connection connection = new Driver().connect(settings.url(), properties());
        String pinned = PINNED.formatted(limits.lockTimeout().toMillis());
        try {
            BaseConnection driver = connection.unwrap(BaseConnection.class);
            if (isBehindPooler(driver)) {
                return TransactionSettings.on(driver, pinned.replace("SET ", "SET LOCAL ") + FOR_ONE_TRANSACTION);
            }
            PostgresSql.execute(connection, pinned + FOR_OWN_SESSION);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** The server prints the log's values under the settings of this session. */
    ReplicationStream openReplication() throws SQLException {
        Properties driver = properties();
        driver.setProperty("replication", "database");
        driver.setProperty("preferQueryMode", "simple");
        Connection connection = new Driver().connect(settings.url(), driver);
        try {
            PostgresSql.execute(connection, PINNED.formatted(0) + FOR_OWN_SESSION + "; SET wal_sender_timeout = '60s'");
            return new ReplicationStream(connection.unwrap(BaseConnection.class));
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** A pooler that lends server sessions has no process to name at login, so it makes a number up. */
    private static boolean isBehindPooler(BaseConnection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
            return row.next() && row.getInt(1) != connection.getBackendPID();
        }
    }

    private Properties properties() {
        Properties driver = new Properties();
        Optional.ofNullable(settings.username()).ifPresent(user -> driver.setProperty("user", user));
        Optional.ofNullable(settings.password()).ifPresent(password -> driver.setProperty("password", password));
        driver.setProperty("ApplicationName", "tidemark");
        driver.setProperty("assumeMinServerVersion", "13");
        driver.setProperty("connectTimeout", seconds(limits.connectTimeout()));
        driver.setProperty("loginTimeout", seconds(limits.connectTimeout()));
        driver.setProperty("cancelSignalTimeout", "2");
        driver.setProperty("socketTimeout", seconds(limits.readTimeout()));
        driver.setProperty("tcpKeepAlive", "true");
        driver.setProperty("logServerErrorDetail", "false");
        return driver;
    }

    /** Rounded up, since 0 would mean no limit. */
    private static String seconds(Duration duration) {
        return Long.toString(duration.plusMillis(999).toSeconds());
    }
}
