package dev.tidemark.source.mysql;

import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.source.SourcePool;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import org.mariadb.jdbc.Driver;

/** Opens connections that behave alike on every server. MariaDB's driver serves both kinds. */
record Sessions(ConnectionSettings settings, SourceLimits limits) implements SourcePool.Opener {
    /**
     * Of the server's SQL mode, only what changes the meaning of a user's query is kept; the rest could refuse a zero
     * date or pad a value. A sort must see the whole of a key. The timeouts let a read wait for the spill, and free
     * the locks of an instance that has vanished.
     */
    private static final String PINNED = """
            SET time_zone = '+00:00',
                sql_mode = CONCAT_WS(',', 'ALLOW_INVALID_DATES', 'NO_ENGINE_SUBSTITUTION',
                    IF(FIND_IN_SET('ANSI_QUOTES', @@sql_mode), 'ANSI_QUOTES', NULL),
                    IF(FIND_IN_SET('PIPES_AS_CONCAT', @@sql_mode), 'PIPES_AS_CONCAT', NULL)),
                sql_select_limit = 18446744073709551615, sql_big_selects = 1, sql_safe_updates = 0,
                sql_auto_is_null = 0, max_sort_length = 8192, net_write_timeout = %1$d, wait_timeout = %1$d,
                lock_wait_timeout = %2$d""";

    @Override
    public Connection open() throws SQLException {
        Connection connection =
                new Driver().connect(settings.url().replaceFirst("^jdbc:mysql:", "jdbc:mariadb:"), properties());
        try {
            MysqlSql.execute(
                    connection, PINNED.formatted(seconds(limits.readTimeout()), seconds(limits.lockTimeout())));
            MysqlSql.execute(connection, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    private Properties properties() {
        Properties driver = new Properties();
        Optional.ofNullable(settings.username()).ifPresent(user -> driver.setProperty("user", user));
        Optional.ofNullable(settings.password()).ifPresent(password -> driver.setProperty("password", password));
        driver.setProperty(
                "connectTimeout", Long.toString(limits.connectTimeout().toMillis()));
        driver.setProperty("socketTimeout", Long.toString(limits.readTimeout().toMillis()));
        driver.setProperty("maxAllowedPacket", Long.toString(limits.maxRowSize().toBytes()));
        driver.setProperty("connectionAttributes", "program_name:tidemark");
        driver.setProperty("tinyInt1isBit", "false");
        driver.setProperty("transformedBitIsBoolean", "false");
        driver.setProperty("allowLocalInfile", "false");
        driver.setProperty("allowMultiQueries", "false");
        // MySQL's default login needs this wherever there is no TLS.
        driver.setProperty("allowPublicKeyRetrieval", "true");
        return driver;
    }

    private static long seconds(Duration duration) {
        return Math.max(1, duration.toSeconds());
    }
}
