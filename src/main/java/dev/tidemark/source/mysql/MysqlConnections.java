package dev.tidemark.source.mysql;

import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.SourceLimits;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;

/** Opens connections that behave alike on every server. MariaDB's driver serves both kinds. */
final class MysqlConnections {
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

    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|::1");

    private final ConnectionSettings settings;
    private final SourceLimits limits;
    private final String url;

    /** A server counts a broken-off handshake against our host, so what it last offered is tried first. */
    private volatile boolean offersTls = true;

    MysqlConnections(ConnectionSettings settings, SourceLimits limits) {
        this.settings = settings;
        this.limits = limits;
        this.url = settings.url().replaceFirst("^jdbc:mysql:", "jdbc:mariadb:");
    }

    Connection open() throws SQLException {
        Connection connection = connect();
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

    /**
     * Unless the URL decides, this does as MySQL's own client: TLS where the server offers it, with the certificate
     * checked only against one that was named. The driver has no such mode. Its "trust" refuses a server without TLS,
     * and its "allow" one whose certificate it cannot check.
     */
    private Connection connect() throws SQLException {
        if (names("sslMode|useSsl") || names("serverSslCert|trustStore")) {
            return connect(names("sslMode|useSsl") ? null : "verify-ca");
        }
        boolean expected = offersTls;
        try {
            return connect(expected ? "trust" : "allow");
        } catch (SQLException e) {
            if (expected ? !MysqlErrors.isLackOfTls(e) : !MysqlErrors.isAboutTls(e)) {
                throw e;
            }
            offersTls = !expected;
            return connect(expected ? "allow" : "trust");
        }
    }

    private Connection connect(@Nullable String sslMode) throws SQLException {
        Properties driver = properties();
        Optional.ofNullable(sslMode).ifPresent(mode -> driver.setProperty("sslMode", mode));
        return new Driver().connect(url, driver);
    }

    Properties properties() throws SQLException {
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
        // Without TLS, MySQL's default login encrypts the password with a key that anyone on the way could replace.
        if (!names("allowPublicKeyRetrieval")) {
            driver.setProperty("allowPublicKeyRetrieval", Boolean.toString(isOnThisMachine()));
        }
        return driver;
    }

    private boolean isOnThisMachine() throws SQLException {
        return Configuration.parse(url).addresses().stream()
                .allMatch(address ->
                        address.host == null || LOOPBACK.matcher(address.host).matches());
    }

    /** The driver reads an option's name in any case, also inside an address. */
    private boolean names(String options) {
        return Pattern.compile("(?i)[?&(](" + options + ")(?![a-z])")
                .matcher(url)
                .find();
    }

    private static long seconds(Duration duration) {
        return Math.max(1, duration.toSeconds());
    }
}
