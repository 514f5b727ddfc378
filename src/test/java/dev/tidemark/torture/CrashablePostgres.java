package dev.tidemark.torture;

import static org.awaitility.Awaitility.await;

import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.support.ServiceProcess;
import dev.tidemark.support.TestPostgres;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** A PostgreSQL server that no other test uses, so that it can crash. */
final class CrashablePostgres implements AutoCloseable {
    static final String DATABASE = "tortured";
    private static final String USER = "postgres";

    private final int port = ServiceProcess.freePort();
    private final Path folder = Files.createTempDirectory("tidemark-postgres");
    private EmbeddedPostgres server = start();

    CrashablePostgres() throws IOException {
        maintenance().sql("CREATE DATABASE " + DATABASE).update();
        TestPostgres.closeAtExit(this);
    }

    int port() {
        return port;
    }

    ConnectionSettings settings() {
        return ConnectionSettings.jdbc(url(DATABASE), USER, "trusted");
    }

    Connection connect() throws SQLException {
        return DriverManager.getConnection(url(DATABASE), USER, "");
    }

    /** Opens a connection for each use. */
    JdbcClient jdbc() {
        return JdbcClient.create(new DriverManagerDataSource(url(DATABASE), USER, ""));
    }

    /** SIGQUIT ends every process with no checkpoint, so the next start recovers from the log. */
    void crashAndRecover() throws IOException {
        Path pidFile = folder.resolve("data/postmaster.pid");
        new ProcessBuilder(
                        "sh", "-c", "kill -QUIT " + Files.readAllLines(pidFile).get(0))
                .start();
        await().atMost(Cluster.PATIENCE).until(() -> Files.notExists(pidFile));
        // The library keeps a lock on the folder until then.
        server.close();
        server = start();
    }

    void terminateSessions() {
        maintenance()
                .sql("SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE datname = ?")
                .param(DATABASE)
                .query(Long.class)
                .single();
    }

    void allowConnections(boolean allowed) {
        maintenance()
                .sql("ALTER DATABASE " + DATABASE + " ALLOW_CONNECTIONS " + allowed)
                .update();
    }

    @Override
    public void close() throws IOException {
        server.close();
        FileSystemUtils.deleteRecursively(folder);
    }

    private EmbeddedPostgres start() throws IOException {
        return EmbeddedPostgres.builder()
                .setPort(port)
                .setDataDirectory(folder.resolve("data"))
                .setCleanDataDirectory(false)
                .setRegisterShutdownHook(false)
                .setPGStartupWait(Cluster.PATIENCE)
                // The default forgets commits in a crash. Going without fsync is safe while the machine stays up.
                .setServerConfig("synchronous_commit", "on")
                .setServerConfig("logging_collector", "on")
                .setServerConfig("timezone", "UTC")
                .start();
    }

    private JdbcClient maintenance() {
        return JdbcClient.create(new DriverManagerDataSource(url("postgres"), USER, ""));
    }

    private String url(String database) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/" + database;
    }
}
