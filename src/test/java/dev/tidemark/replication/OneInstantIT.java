package dev.tidemark.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Origin;
import dev.tidemark.source.PinnedSource;
import dev.tidemark.support.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Money moves between tables under different methods, and the target must show the same sum at every moment. */
class OneInstantIT extends ReplicationTestBase {
    private static final String SUM =
            "SELECT (SELECT sum(amount) FROM $s.checking) + (SELECT sum(amount) FROM $s.savings) + (SELECT sum(amount) FROM $s.fees)";

    private static final String MOVE = """
        BEGIN;
        UPDATE $s.checking SET amount = amount - 3 WHERE id = %1$d % 50 + 1;
        INSERT INTO $s.savings VALUES (%1$d + 100, %1$d % 50 + 1, 2);
        INSERT INTO $s.fees VALUES (1);
        COMMIT""";

    private final AtomicBoolean stop = new AtomicBoolean();
    private final Set<Long> sums = ConcurrentHashMap.newKeySet();
    private final AtomicInteger moves = new AtomicInteger();

    @BeforeEach
    void openAccounts() {
        sql("""
        CREATE TABLE $s.checking (id int PRIMARY KEY, amount int); INSERT INTO $s.checking SELECT generate_series(1, 50), 20;
        CREATE TABLE $s.savings (id int PRIMARY KEY, owner int, amount int); INSERT INTO $s.savings VALUES (1, 1, 0);
        CREATE TABLE $s.fees (amount int); INSERT INTO $s.fees VALUES (0)""");
        mirror(",'method':'TRIGGER','overrides':{'savings':{'delta':{'method':'COMPARE'}}}")
                .expect(201);
        assertThat(tables("error/detail").values()).containsOnly("");
        dwh.execute(named("ALTER TABLE $s.savings ADD FOREIGN KEY (owner) REFERENCES $s.checking DEFERRABLE"));
        stop.set(false);
        sums.clear();
    }

    @Test
    void throughTheFirstLoadDeltasHealsAndVerification() {
        underWrites(() -> {
            run();
            run();
            sql("ALTER TABLE $s.checking DISABLE TRIGGER ALL");
            int before = moves.get();
            await().until(() -> moves.get() > before + 1);
            assertThat(run().toString()).contains("checking\",\"rows\":50,\"deletes\":0,\"replace\":true");
            api.post(path + "/reinit", body("{'tables':['savings']}")).expect(200);
            run();
            assertThat(api.post(path + "/verify").expect(200).text("/equal")).isEqualTo("true");
        });
        assertThat(api.get(path).text("/consistent")).isEqualTo("true");
    }

    /** The lease ends as that of a killed instance does, with one table loaded and another being read. */
    @Test
    void afterTheFirstLoadWasCutOff() {
        underWrites(() -> {
            try (Connection blocker = STATE.begin(named(
                    "SELECT FROM subscription WHERE subscriber = '$s' AND entity LIKE '%.savings.%' FOR UPDATE"))) {
                api.header("Prefer", "wait=0").post(path + "/runs").expect(202);
                await().until(() ->
                        STATE.number("SELECT count(*) FROM run WHERE subscriber = ? AND status = 'COMPLETE'", name)
                                > 0);
                blocker.rollback();
                STATE.execute(
                        "UPDATE replication SET lease = gen_random_uuid(), heartbeat_at = '-infinity' WHERE name = ?",
                        name);
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
            run();
            assertThat(api.get(path + "/runs/1").text("/status")).isEqualTo("COMPLETE");
        });
    }

    @Test
    void aTableThatIsTruncatedBehindThePinnedInstantIsNotReadAsEmpty() {
        Origin fees = new Origin.Table(name + ".fees");
        Origin savings = new Origin.Table(name + ".savings");
        try (PinnedSource pinned = sources.get(connection).pin().orElseThrow()) {
            sql("TRUNCATE $s.fees; ALTER TABLE $s.savings RENAME owner TO holder");
            for (Origin changed : List.of(fees, savings)) {
                assertThatThrownBy(() -> pinned.source()
                                .snapshot(changed, new Cancellation())
                                .close())
                        .hasMessageContaining("Try again");
            }
        }
    }

    @Test
    @Tag("slow")
    void withTheLogWhereTheConnectionAllowsIt() {
        api.delete(path).expect(200);
        dwh.execute(named("DROP SCHEMA $s CASCADE"));
        api.put(
                        path,
                        body(
                                "{'connection':'%s','tables':['$s.*'],'target':{'connection':'$dwh'},'overrides':{'savings':{'delta':{'method':'TRIGGER'}}}}"),
                        connection(db.settings().withUnboundedSlot()))
                .expect(201);
        assertThat(tables("method")).isEqualTo(Map.of("checking", "LOG", "savings", "TRIGGER", "fees", "COMPARE"));
        underWrites(() -> {
            run();
            run();
            assertThat(api.post(path + "/verify").expect(200).text("/equal")).isEqualTo("true");
        });
        assertThat(api.delete(path).json().has("pending")).isFalse();
        assertThat(db.strings("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
                .isEmpty();
    }

    @Test
    void aPointerCannotShareTheInstantAndSaysSo() {
        mirror(",'overrides':{'savings':{'delta':{'method':'NUMERIC','field':'id'}}}")
                .expect(200);
        assertThat(api.get(path).text("/consistent")).isEqualTo("false");
        assertThat(api.get(path).text("/inconsistency")).contains("savings", "NUMERIC");
    }

    private void underWrites(Runnable steps) {
        ExecutorService threads = Executors.newFixedThreadPool(2);
        CompletableFuture<?> writer = repeat(
                threads,
                db,
                statement -> statement.execute(named(MOVE).replace("%1$d", String.valueOf(moves.incrementAndGet()))));
        CompletableFuture<?> watcher = repeat(threads, dwh, statement -> {
            ResultSet sum = statement.executeQuery(named(SUM));
            if (sum.next() && sum.getObject(1) != null) {
                sums.add(sum.getLong(1));
            }
        });
        try {
            steps.run();
            await().until(() -> !sums.isEmpty());
        } finally {
            stop.set(true);
            threads.shutdown();
            CompletableFuture.allOf(writer, watcher).join();
        }
        run();
        assertMirrored("checking", "savings", "fees");
        assertThat(sums).containsExactly(1000L);
        assertThat(status()).isEqualTo("ACTIVE");
    }

    private interface Step {
        void take(Statement statement) throws SQLException;
    }

    private CompletableFuture<?> repeat(Executor threads, TestDatabase database, Step step) {
        return CompletableFuture.runAsync(
                () -> {
                    try (Connection session = database.connect();
                            Statement statement = session.createStatement()) {
                        while (!stop.get()) {
                            step.take(statement);
                            statement.execute("SELECT pg_sleep(0.003)");
                        }
                    } catch (SQLException e) {
                        throw new IllegalStateException(e);
                    }
                },
                threads);
    }
}
