package dev.tidemark.embedded;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.util.FileSystemUtils;

/** A PostgreSQL server in a folder: durable, on loopback only, with a password for each role. */
final class BuiltInPostgres implements Closeable {
    static final String HOST = "127.0.0.1";

    private static final Logger LOG = LoggerFactory.getLogger(BuiltInPostgres.class);
    private static final String SUPERUSER = "postgres";

    /** Enough for crash recovery on a slow disk. */
    private static final String PATIENCE = "--timeout=600";

    /** Errors quote rows and statements, so the server logs only what ends a session or the server. */
    private static final String OPTIONS = "-c listen_addresses=" + HOST + " -c unix_socket_directories="
            + " -c wal_level=logical -c max_slot_wal_keep_size=2GB"
            + " -c log_min_messages=fatal -c log_min_error_statement=panic -c log_checkpoints=off";

    private final DataFolder folder;
    private final PostgresPrograms programs;
    private final int port;

    private BuiltInPostgres(DataFolder folder, int wantedPort) throws IOException {
        this.folder = folder;
        Files.writeString(folder.log(), "");
        this.programs = PostgresPrograms.in(folder);
        if (Files.notExists(folder.cluster())) {
            createCluster();
        }
        DataFolder.keepPrivate(folder.cluster());
        // A server that outlived a killed service still holds its sessions, its port and perhaps an older program.
        stopServer();
        this.port = freePort(wantedPort);
        // pg_ctl waits for this very folder's server, so a stranger that took the port is never mistaken for it.
        control("start", "--options=-p " + port + " " + OPTIONS);
        LOG.info("The built-in PostgreSQL runs on {}:{} in {}", HOST, port, folder.cluster());
    }

    static BuiltInPostgres start(Path directory, int port) {
        try {
            DataFolder folder = DataFolder.lock(directory);
            try {
                return new BuiltInPostgres(folder, port);
            } catch (IOException | RuntimeException e) {
                folder.close();
                throw e;
            }
        } catch (IOException e) {
            throw new FailureAnalyzedException(
                    "The built-in PostgreSQL cannot use " + directory.toAbsolutePath() + ": " + e,
                    "Set tidemark.embedded.directory to a folder in which this user may write and run programs,"
                            + " or spring.datasource.url to a PostgreSQL server of your own.",
                    e);
        }
    }

    /** The database as its owner, who is no superuser. Both are created if missing; the names are plain words. */
    Login database(String name, String owner) {
        Login login = login(name, owner);
        try (SingleConnectionDataSource session = login(SUPERUSER, SUPERUSER).session()) {
            PGConnection connection = session.getConnection().unwrap(PGConnection.class);
            JdbcTemplate sql = new JdbcTemplate(session);
            if (sql.queryForList("SELECT 1 FROM pg_roles WHERE rolname = ?", owner)
                    .isEmpty()) {
                sql.execute("CREATE ROLE " + owner + " LOGIN");
            }
            connection.alterUserPassword(owner, login.password().toCharArray(), "scram-sha-256");
            if (sql.queryForList("SELECT 1 FROM pg_database WHERE datname = ?", name)
                    .isEmpty()) {
                sql.execute("CREATE DATABASE " + name + " OWNER " + owner);
            }
            sql.execute("REVOKE ALL ON DATABASE " + name + " FROM PUBLIC");
        } catch (SQLException e) {
            throw new FailureAnalyzedException(
                    "The built-in PostgreSQL does not let Tidemark in: " + e.getMessage(),
                    "Check that " + passwordFile(SUPERUSER) + " belongs to " + folder.cluster() + ".",
                    e);
        }
        return login;
    }

    void runAsSuperuser(String database, String statements) {
        try (SingleConnectionDataSource session = login(database, SUPERUSER).session()) {
            new JdbcTemplate(session).execute(statements);
        }
    }

    Path passwordFile(String role) {
        return folder.passwordFile(role);
    }

    @Override
    public void close() throws IOException {
        try (folder) {
            stopServer();
        }
    }

    private Login login(String database, String role) {
        try {
            return new Login(port, database, role, folder.password(role));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Under another name until it is whole, so that a first start which is killed leaves nothing half made. */
    private void createCluster() throws IOException {
        Path draft = folder.cluster().resolveSibling("postgres.new");
        FileSystemUtils.deleteRecursively(draft);
        folder.password(SUPERUSER);
        // The built-in locale sorts the same whatever the operating system's libraries become.
        programs.run(
                "initdb",
                "--pgdata=" + draft,
                "--username=" + SUPERUSER,
                "--pwfile=" + folder.passwordFile(SUPERUSER),
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--locale-provider=builtin",
                "--builtin-locale=C.UTF-8");
        Files.move(draft, folder.cluster(), StandardCopyOption.ATOMIC_MOVE);
    }

    private void stopServer() throws IOException {
        Path pidFile = folder.cluster().resolve("postmaster.pid");
        if (Files.notExists(pidFile)) {
            return;
        }
        String pid = Files.readString(pidFile, StandardCharsets.ISO_8859_1)
                .lines()
                .findFirst()
                .orElse("");
        if (pid.matches("\\d{1,10}") && programs.isRunning(Long.parseLong(pid))) {
            control("stop", "--mode=fast");
        } else {
            // After a reboot, or in a copy of the folder, the number is another process's, which pg_ctl would signal.
            Files.deleteIfExists(pidFile);
        }
    }

    private void control(String action, String option) throws IOException {
        programs.run("pg_ctl", action, "--pgdata=" + folder.cluster(), "--wait", PATIENCE, option);
    }

    private static int freePort(int wanted) {
        try (ServerSocket probe = new ServerSocket(wanted, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        } catch (IOException | IllegalArgumentException e) {
            throw new FailureAnalyzedException(
                    "The built-in PostgreSQL cannot listen on port " + wanted + ": " + e.getMessage(),
                    "Set tidemark.embedded.port to another port, or to 0 for any free one.",
                    e);
        }
    }
}
