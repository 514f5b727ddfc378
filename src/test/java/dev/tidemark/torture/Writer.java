package dev.tidemark.torture;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/**
 * An application that changes some tables in transactions which linger, commit out of order or roll back. Each write
 * has a token of its own and enters the journal in the same transaction, so that the source itself settles what became
 * of a commit whose answer was lost.
 */
final class Writer {
    /** So many that a lost change is seldom covered up by a later one. */
    private static final int KEYS = 500_000;

    static final List<String> TABLES = List.of("stock", "prices", "events");

    static final String SCHEMA =
            """
            CREATE SEQUENCE tokens;
            CREATE TABLE journal (tbl text, op text, id bigint, token bigint);
            CREATE TABLE stock (id bigint PRIMARY KEY, %1$s);
            CREATE TABLE prices (id bigint PRIMARY KEY, %1$s, changed timestamptz NOT NULL DEFAULT now());
            CREATE TABLE events (id bigserial PRIMARY KEY, %1$s);
            """.formatted("token bigint NOT NULL DEFAULT nextval('tokens'), size int DEFAULT 1, weight int DEFAULT 2");

    static final String EVENTS = journalled("events", "U", "INSERT INTO events SELECT FROM generate_series(1, 10)");

    /** So that no mishap finds a table empty. */
    static final String FIRST_ROWS = String.join(
            ";",
            EVENTS,
            upsert("stock", "SELECT generate_series(-50, -1)", ""),
            upsert("prices", "SELECT generate_series(-50, -1)", ""));

    private static final String TEN_KEYS = "generate_series(%1$d, %1$d + 9)";
    private static final String NEXT_ROWS = "SELECT id FROM %s WHERE id >= %%1$d ORDER BY id LIMIT 3";

    private static final List<String> STATEMENTS = List.of(
            EVENTS,
            Books.TRANSFER,
            upsert("stock", "SELECT " + TEN_KEYS, ""),
            upsert("stock", NEXT_ROWS.formatted("stock"), ""),
            journalled("stock", "D", "DELETE FROM stock WHERE id IN (" + NEXT_ROWS.formatted("stock") + ")"),
            upsert("prices", "SELECT " + TEN_KEYS, ", changed = now()"),
            upsert("prices", NEXT_ROWS.formatted("prices"), ", changed = now()"));

    private Writer() {}

    static void transact(Workload workload, Random random) {
        try (Connection connection = workload.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            for (int transaction = 0; transaction < 3; transaction++) {
                for (int step = random.nextInt(4); step >= 0; step--) {
                    statement.execute(
                            STATEMENTS.get(random.nextInt(STATEMENTS.size())).formatted(random.nextInt(KEYS)));
                }
                Fault.pause(Duration.ofMillis(random.nextInt(20) == 0 ? 1200 : random.nextInt(60)));
                if (random.nextInt(8) == 0) {
                    connection.rollback();
                } else {
                    connection.commit();
                }
                Fault.pause(Duration.ofMillis(random.nextInt(400)));
            }
        } catch (SQLException e) {
            // Lost connections, a server that is going or coming, and deadlocks among the writers are part of the test.
            if (!e.getSQLState().matches("08...|57P..|40P01")) {
                throw new AssertionError("An application's write failed", e);
            }
            Fault.pause(Duration.ofMillis(100));
        }
    }

    private static String upsert(String table, String keys, String alsoSet) {
        return journalled(
                table,
                "U",
                "INSERT INTO " + table + " (id) (" + keys + ") ON CONFLICT (id) DO UPDATE SET token = excluded.token"
                        + alsoSet);
    }

    static String journalled(String table, String operation, String write) {
        return "WITH written AS (" + write + " RETURNING id, token) INSERT INTO journal SELECT '" + table + "', '"
                + operation + "', id, token FROM written";
    }
}
