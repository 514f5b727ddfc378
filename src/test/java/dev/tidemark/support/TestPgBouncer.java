package dev.tidemark.support;

import static org.awaitility.Awaitility.await;

import dev.tidemark.source.ConnectionSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import org.springframework.util.FileSystemUtils;

/** PgBouncer in transaction mode before one database. It takes turns among its server sessions. */
public record TestPgBouncer(TestDatabase database, int port, Process process, Path home) implements AutoCloseable {

    /** Skips the test where PgBouncer is not installed. */
    public static TestPgBouncer before(TestDatabase database) throws IOException {
        Path program = Programs.require("pgbouncer");
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Path home = Files.createTempDirectory("tidemark-pgbouncer");
        Path config = Files.writeString(home.resolve("pgbouncer.ini"), """
                [databases]
                %s = host=%s port=%d user=%s password=%s
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = any
                pool_mode = transaction
                server_round_robin = 1
                %s
                """.formatted(
                        database.name(),
                        TestPostgres.host(),
                        TestPostgres.port(),
                        database.user(),
                        database.password(),
                        port,
                        // PgBouncer refuses to run as root.
                        System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
        Process process = new ProcessBuilder(program.toString(), config.toString())
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("log").toFile())
                .start();
        TestPgBouncer bouncer = new TestPgBouncer(database, port, process, home);
        TestPostgres.closeAtExit(bouncer);
        await().atMost(Duration.ofSeconds(30))
                .ignoreExceptions()
                .untilAsserted(() -> bouncer.connect().close());
        return bouncer;
    }

    public ConnectionSettings settings() {
        return ConnectionSettings.jdbc(
                "jdbc:postgresql://127.0.0.1:" + port + "/" + database.name(), database.user(), database.password());
    }

    /** A connection as an application would have it, for the caller to close. */
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(
                settings().url() + "?prepareThreshold=0&assumeMinServerVersion=13",
                database.user(),
                database.password());
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        FileSystemUtils.deleteRecursively(home.toFile());
    }
}
