package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.contract.TestSource;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.support.Programs;
import dev.tidemark.support.TestPostgres;
import dev.tidemark.support.Unique;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;
import org.testcontainers.mariadb.MariaDBContainer;

/**
 * A database on the one MariaDB server of a test JVM: an installed {@code mariadbd}, else a container. With neither,
 * its tests are skipped. With {@code -Dtidemark.test.mysql=host:port} it is a MySQL or MariaDB server of your own, whose
 * root has no password.
 */
public record TestMysql(String name, String user, String password) implements TestSource {
    private static final String ADDRESS = start();

    public static TestMysql create() {
        if (ADDRESS == null) {
            return Programs.missing("mariadbd or Docker");
        }
        String name = Unique.name("db");
        new TestMysql("", "root", "")
                .execute("CREATE DATABASE " + name + " CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci");
        return new TestMysql(name, "root", "");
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
        TestMysql other = new TestMysql(name, Unique.name("user"), Unique.name("secret"));
        execute(
                "CREATE USER " + other.user + " IDENTIFIED BY '" + other.password + "'",
                "GRANT " + privileges + " ON " + name + ".* TO " + other.user);
        return other;
    }

    @Override
    public ConnectionSettings settings() {
        return ConnectionSettings.jdbc("jdbc:mysql://" + ADDRESS + "/" + name, user, password);
    }

    @Override
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:mariadb://" + ADDRESS + "/" + name + "?allowPublicKeyRetrieval=true", user, password);
    }

    @Override
    public String instantType() {
        return "timestamp(6)";
    }

    @Override
    public String serialType() {
        return "bigint AUTO_INCREMENT";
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
        Optional<Path> installer = Programs.find("mariadb-install-db");
        try {
            if (server.isPresent() && installer.isPresent()) {
                return startInstalled(installer.get(), server.get());
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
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

    private static String startInstalled(Path installer, Path server) throws IOException, InterruptedException {
        Path home = Files.createTempDirectory("tidemark-mariadb");
        List<String> common = List.of(
                "--no-defaults",
                "--datadir=" + home.resolve("data"),
                // A starting server deletes the temporary tables that it finds, another JVM's server's too.
                "--tmpdir=" + home,
                "--user=" + System.getProperty("user.name"),
                "--innodb-log-file-size=16M",
                "--innodb-flush-log-at-trx-commit=0");
        Process install = run(installer, common, home, "--auth-root-authentication-method=normal", "--skip-test-db");
        assertThat(install.waitFor()).as("mariadb-install-db; see %s", home).isZero();
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Process running = run(
                server,
                common,
                home,
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=" + home.resolve("socket"),
                "--max-connections=400",
                "--max-allowed-packet=64M",
                "--log-bin=binlog",
                "--binlog-format=ROW",
                "--log-bin-trust-function-creators",
                // Not UTC, so that a session which is not pinned shows.
                "--default-time-zone=+09:00");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            running.destroyForcibly().onExit().join();
            FileSystemUtils.deleteRecursively(home.toFile());
        }));
        String address = "127.0.0.1:" + port;
        await().pollInSameThread()
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> DriverManager.getConnection("jdbc:mariadb://" + address, "root", "")
                        .close());
        return address;
    }

    private static Process run(Path program, List<String> common, Path home, String... more) throws IOException {
        List<String> command = new ArrayList<>(List.of(program.toString()));
        command.addAll(common);
        command.addAll(List.of(more));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(home.resolve(program.getFileName() + ".log").toFile())
                .start();
    }
}
