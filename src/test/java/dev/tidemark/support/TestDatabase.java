package dev.tidemark.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.source.ConnectionSettings;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.awaitility.Awaitility;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A database on the shared server, as one role sees it. Failures are unchecked, with the SQLException as cause. */
public record TestDatabase(String name, String user, String password) implements AutoCloseable {
    private static final TestDatabase SERVER = new TestDatabase("postgres", TestPostgres.USER, TestPostgres.PASSWORD);

    /** A new, empty database, seen by the superuser. */
    public static TestDatabase create() {
        return create("");
    }

    /** With options of CREATE DATABASE, such as {@code TEMPLATE other}. */
    public static TestDatabase create(String options) {
        String name = Unique.name("db");
        SERVER.execute("CREATE DATABASE " + name + " " + options);
        return new TestDatabase(name, TestPostgres.USER, TestPostgres.PASSWORD);
    }

    public String url() {
        return TestPostgres.url(name);
    }

    public ConnectionSettings settings() {
        return ConnectionSettings.jdbc(url(), user, password);
    }

    /** This database as a new login role sees it, which holds no privilege yet. Its name is {@link #user()}. */
    public TestDatabase newRole() {
        String role = Unique.name("role");
        String secret = Unique.name("secret");
        SERVER.execute("CREATE ROLE " + role + " LOGIN PASSWORD '" + secret + "'");
        return new TestDatabase(name, role, secret);
    }

    /** A new connection in auto-commit mode, for the caller to close. */
    public Connection connect() {
        try {
            return DriverManager.getConnection(url(), user, password);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs the statements in a transaction that stays open until the caller commits or closes it. */
    public Connection begin(String sql) {
        Connection connection = connect();
        try (Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute(sql);
            return connection;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs one or more statements; with arguments, they fill the question marks. */
    public void execute(String sql, Object... arguments) {
        if (arguments.length > 0) {
            jdbc().sql(sql).params(arguments).update();
            return;
        }
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public List<Map<String, Object>> query(String sql, Object... arguments) {
        return jdbc().sql(sql).params(arguments).query().listOfRows();
    }

    /** The only column of every row, as text. */
    public List<String> strings(String sql, Object... arguments) {
        return jdbc().sql(sql).params(arguments).query(String.class).list();
    }

    /** The only value of the only row, as text; null for NULL. */
    public String string(String sql, Object... arguments) {
        List<String> values = strings(sql, arguments);
        assertThat(values).as(sql).hasSize(1);
        return values.get(0);
    }

    public long number(String sql, Object... arguments) {
        return jdbc().sql(sql).params(arguments).query(Long.class).single();
    }

    /** Opens a connection for each use. */
    public DataSource dataSource() {
        return new DriverManagerDataSource(url(), user, password);
    }

    public JdbcClient jdbc() {
        return JdbcClient.create(dataSource());
    }

    /** An outage: ends every session, and refuses new ones until {@link #allowConnections()}. */
    public void refuseConnections() {
        SERVER.execute("ALTER DATABASE " + name + " ALLOW_CONNECTIONS false");
        terminateConnections();
    }

    public void allowConnections() {
        SERVER.execute("ALTER DATABASE " + name + " ALLOW_CONNECTIONS true");
    }

    /** Ends every session of this database, and returns when they are gone. */
    public void terminateConnections() {
        List<String> sessions = SERVER.strings("SELECT pid FROM pg_stat_activity WHERE datname = ?", name);
        String terminate = "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE pid = ANY (?::int[])";
        Awaitility.await()
                .pollInterval(Duration.ofMillis(10))
                .until(() -> SERVER.number(terminate, "{" + String.join(",", sessions) + "}") == 0);
    }

    /** Drops the database. */
    @Override
    public void close() {
        // The server drops the slots with their database, but not while a reader has one.
        SERVER.strings(
                "SELECT pg_terminate_backend(active_pid, 5000) FROM pg_replication_slots WHERE database = ? AND active",
                name);
        SERVER.execute("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)");
    }
}
