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
        return jdbc(DATABASE);
    }

    JdbcClient jdbc(String database) {
        return JdbcClient.create(new DriverManagerDataSource(url(database), USER, ""));
    }

    /** A database can be cloned only while nobody uses it. */
    void backUp(String database) {
        allowConnections(database, false);
        terminateSessions(database);
        maintenance().sql("CREATE DATABASE backup TEMPLATE " + database).update();
        allowConnections(database, true);
    }

    /** Puts the last backup in the database's place, under the feet of whoever uses it. */
    void restore(String database) {
        allowConnections(database, false);
        maintenance().sql("DROP DATABASE " + database + " WITH (FORCE)").update();
        maintenance().sql("ALTER DATABASE backup RENAME TO " + database).update();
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
        terminateSessions(DATABASE);
    }

    private void terminateSessions(String database) {
        maintenance()
                .sql("SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE datname = ?")
                .param(database)
                .query(Long.class)
                .single();
    }

    void allowConnections(boolean allowed) {
        allowConnections(DATABASE, allowed);
    }

    private void allowConnections(String database, boolean allowed) {
        maintenance()
                .sql("ALTER DATABASE " + database + " ALLOW_CONNECTIONS " + allowed)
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
                .setServerConfig("wal_level", "logical")
                .setServerConfig("logging_collector", "on")
                .setServerConfig("timezone", "UTC")
                .start();
    }

    private JdbcClient maintenance() {
        return jdbc("postgres");
    }

    private String url(String database) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/" + database;
    }
}
