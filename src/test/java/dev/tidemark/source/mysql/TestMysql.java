package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.contract.TestSource;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.support.Programs;
import dev.tidemark.support.TestPostgres;
import dev.tidemark.support.Unique;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.testcontainers.mariadb.MariaDBContainer;

/**
 * A database on the one MariaDB server of a test JVM: an installed {@code mariadbd}, else a container. With neither,
 * its tests are skipped. With {@code -Dtidemark.test.mysql=host:port} it is a MySQL or MariaDB server of your own, whose
 * root has no password.
 */
public record TestMysql(String address, String name, String user, String password) implements TestSource {
    private static final String ADDRESS = start();

    public static TestMysql create() {
        if (ADDRESS == null) {
            return Programs.missing("mariadbd or Docker");
        }
        return createOn(ADDRESS);
    }

    public static TestMysql createOn(String address) {
        String name = Unique.name("db");
        new TestMysql(address, "", "root", "")
                .execute("CREATE DATABASE " + name + " CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci");
        return new TestMysql(address, name, "root", "");
    }

    /** Ends the calling test if the server is one of your own that does not log rows. */
    public TestMysql withBinaryLog() {
        try {
            return strings("SELECT @@log_bin AND @@binlog_format = 'ROW'").contains("1")
                    ? this
                    : Programs.missing("a binary log of rows");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** This database as a new user sees it, who holds these privileges on it. */
    TestMysql newUser(String privileges) {
        TestMysql other = new TestMysql(address, name, Unique.name("user"), Unique.name("secret"));
        execute(
                "CREATE USER " + other.user + " IDENTIFIED BY '" + other.password + "'",
                "GRANT " + privileges + " ON " + name + ".* TO " + other.user);
        return other;
    }

    @Override
    public ConnectionSettings settings() {
        return ConnectionSettings.jdbc("jdbc:mysql://" + address + "/" + name, user, password);
    }

    @Override
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:mariadb://" + address + "/" + name + "?allowPublicKeyRetrieval=true", user, password);
    }

    @Override
    public String instantType() {
        return "timestamp(6)";
    }

    @Override
    public String serialType() {
        return "bigint AUTO_INCREMENT";
    }

    boolean isMariadb() throws SQLException {
        return strings("SELECT VERSION()").get(0).contains("MariaDB");
    }

    List<String> strings(String sql) throws SQLException {
        try (Connection connection = connect()) {
            return MysqlSql.strings(connection, sql);
        }
    }

    /** As the command-line client would, which knows DELIMITER. */
    void runScript(String script) {
        List<String> statements = new ArrayList<>();
        String delimiter = ";";
        StringBuilder statement = new StringBuilder();
        for (String line : script.lines().filter(line -> !line.startsWith("--")).toList()) {
            if (line.startsWith("DELIMITER ")) {
                delimiter = line.substring("DELIMITER ".length());
            } else if (line.endsWith(delimiter)) {
                statements.add(statement + line.substring(0, line.length() - delimiter.length()));
                statement.setLength(0);
            } else {
                statement.append(line).append('\n');
            }
        }
        assertThat(statement).as("what follows the last statement").isBlank();
        execute(statements.toArray(String[]::new));
    }

    private static @Nullable String start() {
        String given = System.getProperty("tidemark.test.mysql");
        if (given != null) {
            return given;
        }
        Optional<Path> server = Programs.find("mariadbd");
        if (server.isPresent() && Programs.find("mariadb-install-db").isPresent()) {
            return MysqlProcess.install(server.get()).start(1);
        }
        if (!TestPostgres.dockerAnswers()) {
            return null;
        }
        MariaDBContainer container = new MariaDBContainer("mariadb:10.11")
                .withUsername("root")
                .withPassword("")
                .withCommand(
                        "--log-bin=binlog",
                        "--binlog-format=ROW",
                        "--log-bin-trust-function-creators",
                        "--max-allowed-packet=64M");
        container.start();
        return container.getHost() + ":" + container.getMappedPort(3306);
    }
}
