package dev.tidemark.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Eight applications that insert rows and commit them late: most by milliseconds, some by seconds. */
public final class LateWriters {
    private static final int WRITERS = 8;
    private static final int ROUNDS = 40;

    private final TestSource source;
    private final String table;

    /** Makes the table, with an {@code id} and a {@code created_at} that the database fills. */
    public LateWriters(TestSource source, String table) {
        this.source = source;
        this.table = table;
        source.execute(
                "CREATE TABLE %s (id %s PRIMARY KEY, writer int, created_at %s NOT NULL DEFAULT CURRENT_TIMESTAMP(6))"
                        .formatted(table, source.serialType(), source.instantType()),
                "CREATE INDEX %1$s_created ON %1$s (created_at)".formatted(table));
    }

    /** What a reader got wrong, judged once all is over. */
    public record Outcome(int lost, int repeated) {}

    /** Each replica reads without rest while the writers work, and once more afterwards. */
    public List<Outcome> race(List<Replica> replicas) throws InterruptedException, ExecutionException, SQLException {
        replicas.forEach(Replica::sync);
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<Future<Void>> writers = IntStream.range(0, WRITERS)
                    .mapToObj(writer -> threads.submit(() -> write(writer)))
                    .toList();
            List<Future<List<Long>>> readers = replicas.stream()
                    .map(replica -> threads.submit(() -> read(replica, writers)))
                    .toList();
            for (Future<Void> writer : writers) {
                writer.get();
            }
            Set<Long> committed = committed();
            List<Outcome> outcomes = new ArrayList<>();
            for (Future<List<Long>> reader : readers) {
                Set<Long> distinct = new HashSet<>(reader.get());
                assertThat(committed).as("no row is invented").containsAll(distinct);
                outcomes.add(new Outcome(
                        committed.size() - distinct.size(), reader.get().size() - distinct.size()));
            }
            return outcomes;
        } finally {
            threads.shutdownNow();
        }
    }

    /** The delays are the workload, not a wait for something. */
    private Void write(int writer) throws SQLException, InterruptedException {
        Random random = new Random(writer);
        try (Connection connection = source.connect()) {
            connection.setAutoCommit(false);
            for (int round = 0; round < ROUNDS; round++) {
                TestSource.execute(connection, "INSERT INTO " + table + " (writer) VALUES (" + writer + ")");
                boolean verySlow = writer % 4 == 0 && round == 5 + writer * 5;
                TimeUnit.MILLISECONDS.sleep(verySlow ? 2500 : random.nextInt(150));
                if (!verySlow && random.nextInt(10) == 0) {
                    connection.rollback();
                } else {
                    connection.commit();
                }
            }
        }
        return null;
    }

    private static List<Long> read(Replica replica, List<Future<Void>> writers) {
        List<Long> ids = new ArrayList<>();
        boolean last;
        do {
            last = writers.stream().allMatch(Future::isDone);
            replica.sync().forEach(row -> ids.add(row.get("id").asLong()));
        } while (!last);
        return ids;
    }

    private Set<Long> committed() throws SQLException {
        Set<Long> ids = new HashSet<>();
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT id FROM " + table)) {
            while (rows.next()) {
                ids.add(rows.getLong(1));
            }
        }
        assertThat(ids).hasSizeGreaterThan(WRITERS * ROUNDS / 2);
        return ids;
    }
}
