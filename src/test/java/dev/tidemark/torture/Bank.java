package dev.tidemark.torture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * pgbench's standard load at scale 1. With {@code -Dtidemark.pgbench=<program>} pgbench itself makes it; otherwise the
 * part that touches accounts and history runs over JDBC, so that the test needs no program.
 */
final class Bank {
    private static final String PGBENCH = System.getProperty("tidemark.pgbench");
    private static final int ACCOUNTS = 100_000;

    private final CrashablePostgres source;

    Bank(CrashablePostgres source) {
        this.source = source;
        if (PGBENCH != null) {
            pgbench("--initialize");
            return;
        }
        source.jdbc().sql("""
                CREATE TABLE pgbench_accounts (aid int PRIMARY KEY, bid int, abalance int, filler char(84));
                CREATE TABLE pgbench_history (tid int, bid int, aid int, delta int, mtime timestamp, filler char(22));
                INSERT INTO pgbench_accounts SELECT g, 1, 0, '' FROM generate_series(1, %d) g
                """.formatted(ACCOUNTS / 5)).update();
    }

    void doBusiness(Random random) {
        if (PGBENCH != null) {
            pgbench("--no-vacuum", "--client=2", "--time=2");
            return;
        }
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            // The driver would stamp the rows in the JVM's zone, and pgbench does so in the server's.
            statement.execute("SET TIME ZONE 'UTC'");
            for (int transaction = 0; transaction < 50; transaction++) {
                statement.execute("""
                        BEGIN;
                        UPDATE pgbench_accounts SET abalance = abalance + %2$d WHERE aid = %1$d;
                        INSERT INTO pgbench_history VALUES (1, 1, %1$d, %2$d, CURRENT_TIMESTAMP);
                        SELECT pg_sleep(random() / 50);
                        COMMIT
                        """.formatted(1 + random.nextInt(ACCOUNTS / 5), random.nextInt(10_001) - 5000));
            }
        } catch (SQLException e) {
            throw new AssertionError("An application's write failed", e);
        }
    }

    private void pgbench(String... options) {
        List<String> command =
                new ArrayList<>(List.of(PGBENCH, "-h", "127.0.0.1", "-p", "" + source.port(), "-U", "postgres"));
        command.addAll(List.of(options));
        command.add(CrashablePostgres.DATABASE);
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(process.onExit().join().exitValue()).as(output).isZero();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
