package dev.tidemark.torture;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.dao.DataAccessException;

/**
 * Money that moves between three tables, their replication under different methods, and an auditor who adds it up in the
 * warehouse all the time. The auditor must find either nothing or all of it.
 */
final class Books implements AutoCloseable {
    private static final long TOTAL = 300_000;
    private static final List<String> TABLES = List.of("checking", "savings", "fees");

    static final String SCHEMA = """
            CREATE TABLE checking (id int PRIMARY KEY, balance int NOT NULL);
            CREATE TABLE savings (id int PRIMARY KEY, balance int NOT NULL);
            CREATE TABLE fees (id int PRIMARY KEY, balance int NOT NULL);
            INSERT INTO checking SELECT generate_series(0, 99), 1000;
            INSERT INTO savings TABLE checking;
            INSERT INTO fees TABLE checking;
            """;

    /** Takes any number, and moves money only one way, so that no two errors cancel out. */
    static final String TRANSFER = """
            UPDATE checking SET balance = balance - 7 WHERE id = mod(%1$d, 100);
            UPDATE savings SET balance = balance + 5 WHERE id = mod(%1$d, 100);
            UPDATE fees SET balance = balance + 2 WHERE id = mod(%1$d, 100)""";

    private final Cluster cluster;
    private final String schema;
    private final Crowd auditor = new Crowd();
    private final Map<Long, Integer> timesBySum = new ConcurrentHashMap<>();

    Books(Workload workload) {
        cluster = workload.cluster;
        schema = workload.schema;
        cluster.keepRunning(2).api().put(path(), """
                {"connection":"source","tables":["%1$s.checking","%1$s.savings","%1$s.fees"],"method":"TRIGGER",
                 "overrides":{"savings":{"delta":{"method":"COMPARE"}},"fees":{"delta":{"method":"LOG"}}},
                 "target":{"kind":"TABLE","connection":"warehouse"},"schedule":{"every":"2s"}}""", schema).expect(201);
        auditor.add(0, random -> audit());
    }

    String path() {
        return "/replications/" + schema;
    }

    private void audit() {
        try {
            long sum = cluster.source
                    .jdbc(Cluster.WAREHOUSE)
                    .sql(
                            "SELECT coalesce(sum(balance), 0) FROM (TABLE %1$s.checking UNION ALL TABLE %1$s.savings UNION ALL TABLE %1$s.fees) accounts"
                                    .formatted(schema))
                    .query(Long.class)
                    .single();
            if (sum != 0 || !timesBySum.isEmpty()) {
                timesBySum.merge(sum, 1, Integer::sum);
            }
        } catch (DataAccessException down) {
            // The faults hit the auditor too. assertAlwaysBalanced() fails if it never got through.
        }
        Fault.pause(Duration.ofMillis(100));
    }

    void assertReplicated() {
        for (String table : TABLES) {
            String rows = "SELECT t::text FROM " + schema + "." + table + " t ORDER BY id";
            assertThat(cluster.source
                            .jdbc(Cluster.WAREHOUSE)
                            .sql(rows)
                            .query(String.class)
                            .list())
                    .as("the replicated " + table)
                    .isEqualTo(
                            cluster.source.jdbc().sql(rows).query(String.class).list());
        }
    }

    void assertAlwaysBalanced() {
        System.out.printf("  The auditor's sums, and how often each was found: %s%n", timesBySum);
        assertThat(timesBySum).containsOnlyKeys(TOTAL);
    }

    @Override
    public void close() {
        auditor.close();
    }
}
