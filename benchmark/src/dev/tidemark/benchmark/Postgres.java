package dev.tidemark.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.UUID;

/** A scratch server on loopback, durable as in production. It holds the sources and the state databases. */
final class Postgres {
    private static final String SETTINGS = """
            listen_addresses = '127.0.0.1'
            unix_socket_directories = ''
            fsync = on
            synchronous_commit = on
            wal_level = logical
            shared_buffers = 1GB
            max_wal_size = 16GB
            checkpoint_timeout = 30min
            timezone = 'UTC'
            """;

    private final Path programs = programs();
    private final Path folder;
    private final Process process;
    private final Database admin;

    Postgres(Path folder) throws Exception {
        this.folder = folder;
        if (!Files.exists(folder.resolve("data"))) {
            initialize();
        }
        admin = new Database(programs, Lab.freePort(), "postgres", Files.readString(folder.resolve("password")));
        Files.writeString(folder.resolve("data/postgresql.conf"), SETTINGS + "port = " + admin.port());
        process = Command.serve(
                Command.unprivileged(folder, program("postgres"), "-D", "data"), folder.resolve("log"), this::version);
    }

    private void initialize() throws Exception {
        Files.writeString(folder.resolve("password"), UUID.randomUUID().toString());
        Command.run(Command.unprivileged(
                folder,
                program("initdb"),
                "--pgdata=data",
                "--username=postgres",
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C"));
    }

    String version() throws SQLException {
        return admin.string("SHOW server_version").split(" ")[0];
    }

    Database create(String template) throws SQLException {
        Database database = admin.sibling("bench_" + Long.toHexString(System.nanoTime()));
        // Since version 15 the default writes the whole copy to the log.
        String strategy = admin.number("SHOW server_version_num") >= 150_000 ? " STRATEGY file_copy" : "";
        admin.execute("CREATE DATABASE " + database.name() + " TEMPLATE " + template + strategy);
        return database;
    }

    boolean has(String database) throws SQLException {
        return admin.number("SELECT count(*) FROM pg_database WHERE datname = '" + database + "'") > 0;
    }

    /** Names a template only once it is whole, so that a run that was stopped leaves no half of one. */
    void keep(Database database, String name) throws SQLException {
        admin.execute("ALTER DATABASE " + database.name() + " RENAME TO " + name);
    }

    void checkpoint() throws SQLException {
        admin.execute("CHECKPOINT");
    }

    ProcessHandle process() {
        return process.toHandle();
    }

    void stop() throws Exception {
        Command.run(Command.unprivileged(folder, program("pg_ctl"), "stop", "-D", "data", "-m", "fast"));
    }

    private String program(String name) {
        return programs.resolve(name).toString();
    }

    private static Path programs() throws Exception {
        String given = System.getenv("POSTGRES_BIN");
        Path folder = Path.of(given != null ? given : Command.run("pg_config", "--bindir"));
        if (!Files.isExecutable(folder.resolve("initdb"))) {
            throw new IllegalStateException("There is no initdb in " + folder + ". Set POSTGRES_BIN to its folder.");
        }
        return folder.toAbsolutePath();
    }
}
