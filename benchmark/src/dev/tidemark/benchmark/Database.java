package dev.tidemark.benchmark;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A database on the scratch server. Closing it drops it. */
record Database(Path programs, int port, String name, String password) implements AutoCloseable {

    Database sibling(String other) {
        return new Database(programs, port, other, password);
    }

    String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/" + name + "?user=postgres&password=" + password;
    }

    /** As the service's arguments under a prefix such as {@code tidemark.connections.shop}. */
    List<String> settings(String prefix) {
        return List.of(
                "--" + prefix + ".url=jdbc:postgresql://127.0.0.1:" + port + "/" + name,
                "--" + prefix + ".username=postgres",
                "--" + prefix + ".password=" + password);
    }

    void execute(String... statements) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url());
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    String string(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url());
                ResultSet rows = connection.createStatement().executeQuery(sql)) {
            rows.next();
            return rows.getString(1);
        }
    }

    long number(String sql) throws SQLException {
        return Long.parseLong(string(sql));
    }

    /** One of PostgreSQL's client programs, connected to this database. */
    ProcessBuilder client(String program, String... arguments) {
        List<String> words = new ArrayList<>(List.of(programs.resolve(program).toString()));
        words.addAll(List.of(arguments));
        ProcessBuilder builder = Command.of(words);
        builder.environment()
                .putAll(Map.of(
                        "PGHOST",
                        "127.0.0.1",
                        "PGPORT",
                        Integer.toString(port),
                        "PGUSER",
                        "postgres",
                        "PGPASSWORD",
                        password,
                        "PGDATABASE",
                        name));
        return builder;
    }

    /** Reads a slot with pgoutput, and discards what it gets. */
    ProcessBuilder receive(String slot, String publication, String... more) {
        ProcessBuilder receiver =
                client("pg_recvlogical", "--dbname=" + name, "--slot=" + slot, "--start", "--no-loop");
        receiver.command()
                .addAll(List.of(
                        "--option=proto_version=1", "--option=publication_names=" + publication, "--file=/dev/null"));
        receiver.command().addAll(List.of(more));
        return receiver;
    }

    String psql(String... arguments) throws Exception {
        ProcessBuilder psql = client("psql", "--no-psqlrc", "--quiet", "-v", "ON_ERROR_STOP=1");
        psql.command().addAll(List.of(arguments));
        return Command.run(psql);
    }

    /** The yardstick: the whole table through psql as CSV, discarded. */
    Contender copy(String table, long rows) {
        return Contender.of(
                "`psql` COPY csv",
                rows,
                round -> psql("-o", "/dev/null", "-c", "COPY " + table + " TO STDOUT (FORMAT csv)"));
    }

    @Override
    public void close() throws SQLException {
        sibling("postgres").execute("DROP DATABASE " + name + " WITH (FORCE)");
    }
}
