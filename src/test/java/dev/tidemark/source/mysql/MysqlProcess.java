package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/** A server of an installed MariaDB or MySQL, with its binary log and GTIDs on. It ends with the JVM at the latest. */
public final class MysqlProcess implements AutoCloseable {
    private final Path program;
    private final Path home = Files.createTempDirectory("tidemark-mysql");
    private final int port;
    private Process running;

    private MysqlProcess(Path program) throws IOException {
        this.program = program;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** @param program mariadbd or mysqld */
    public static MysqlProcess install(Path program) {
        try {
            MysqlProcess server = new MysqlProcess(program);
            Process install = server.isMariadb()
                    ? server.run(
                            Programs.require("mariadb-install-db"),
                            "--auth-root-authentication-method=normal",
                            "--skip-test-db")
                    : server.run(program, "--initialize-insecure");
            assertThat(install.onExit().join().exitValue())
                    .as("the installation; see %s", server.home)
                    .isZero();
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Another server with the same files, which is quicker than an installation. Neither has been started. */
    MysqlProcess copy() throws IOException {
        MysqlProcess copy = new MysqlProcess(program);
        FileSystemUtils.copyRecursively(home.resolve("data"), copy.home.resolve("data"));
        Files.deleteIfExists(copy.home.resolve("data/auto.cnf"));
        return copy;
    }

    /** Returns its host and port. */
    public String start(int serverId, String... more) {
        List<String> options = new ArrayList<>(List.of(
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=" + home.resolve("socket"),
                "--server-id=" + serverId,
                "--max-connections=400",
                "--max-allowed-packet=64M",
                "--log-bin=binlog",
                "--log-bin-trust-function-creators",
                // Not UTC, so that a session which is not pinned shows.
                "--default-time-zone=+09:00"));
        options.addAll(
                isMariadb()
                        ? List.of("--binlog-format=ROW", "--log-slave-updates")
                        : List.of("--gtid-mode=ON", "--enforce-gtid-consistency", "--mysqlx=OFF", "--sync-binlog=0"));
        options.addAll(List.of(more));
        running = run(program, options.toArray(String[]::new));
        String address = "127.0.0.1:" + port;
        await().pollInSameThread()
                .atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .untilAsserted(() -> DriverManager.getConnection("jdbc:mariadb://" + address, "root", "")
                        .close());
        return address;
    }

    public void kill() {
        if (running != null) {
            running.destroyForcibly().onExit().join();
        }
    }

    @Override
    public void close() {
        kill();
        FileSystemUtils.deleteRecursively(home.toFile());
    }

    private boolean isMariadb() {
        return program.endsWith("mariadbd");
    }

    private Process run(Path executable, String... more) {
        List<String> command = new ArrayList<>(List.of(
                executable.toString(),
                "--no-defaults",
                "--datadir=" + home.resolve("data"),
                // A starting server deletes the temporary tables that it finds, another JVM's server's too.
                "--tmpdir=" + home,
                "--user=" + System.getProperty("user.name"),
                "--innodb-flush-log-at-trx-commit=0"));
        command.addAll(
                isMariadb()
                        ? List.of("--innodb-log-file-size=16M")
                        : List.of(
                                "--innodb-flush-method=nosync",
                                "--innodb-doublewrite=OFF",
                                "--innodb-redo-log-capacity=16M"));
        command.addAll(List.of(more));
        try {
            return new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(
                            home.resolve(executable.getFileName() + ".log").toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
