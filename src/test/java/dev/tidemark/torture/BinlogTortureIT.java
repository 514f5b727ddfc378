package dev.tidemark.torture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.contract.Wire;
import dev.tidemark.source.mysql.MysqlProcess;
import dev.tidemark.source.mysql.TestMysql;
import dev.tidemark.support.Api;
import dev.tidemark.torture.History.Anomaly;
import dev.tidemark.torture.History.Write;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The torture test's readers, faults and judge on the binary log of the mariadbd or mysqld that the property names. */
@Tag("slow")
@EnabledIfSystemProperty(named = BinlogTortureIT.SERVER, matches = ".+")
class BinlogTortureIT {
    static final String SERVER = "tidemark.torture.binlog";

    private static final int FAULTS = Integer.getInteger("tidemark.torture.faults", Fault.values().length);
    private static final int WRITERS = 4;
    private static final int KEYS = 500;

    /** Unlike the tests' other servers, this one keeps its commits when it is killed. */
    private static final String DURABLE = "--innodb-flush-log-at-trx-commit=2";

    private final Random random = new Random(Long.getLong("tidemark.torture.seed", 1));
    private final AtomicLong tokens = new AtomicLong();
    private final Feed latest = new Feed("latest", "stock", "");
    private final Feed all = new Feed("all", "stock", "");
    private final List<Feed> feeds = List.of(latest, all);
    private TestMysql mysql;

    @Test
    void nothingIsLostOrInventedAndEachVersionComesOnce() throws Exception {
        try (MysqlProcess server = MysqlProcess.install(Path.of(System.getProperty(SERVER)));
                Cluster cluster = new Cluster()) {
            mysql = TestMysql.createOn(server.start(1, DURABLE));
            mysql.execute(
                    "CREATE TABLE stock (id bigint PRIMARY KEY, token bigint)",
                    "CREATE TABLE journal (id bigint, token bigint)");
            try (Wire wire = new Wire(mysql.settings())) {
                Api api = subscribe(cluster, wire);
                torture(cluster, server, wire);
                cluster.keepRunning(1);
                feeds.forEach(feed -> await().atMost(Cluster.PATIENCE).until(new Reader(api, feed, false)::isCaughtUp));
            } finally {
                cluster.saveLogs(Path.of("target", "binlog-torture"));
            }
            System.out.printf("%d runs took more than one attempt%n", cluster.runs("attempt > 1"));
            assertThat(cluster.runs("type = 'INIT' AND status = 'COMPLETE'"))
                    .as("loads, of which a later one would cover up a loss")
                    .isEqualTo(feeds.size());
            assertThat(cluster.incidents()).isEmpty();
            judge();
        }
    }

    private Api subscribe(Cluster cluster, Wire wire) {
        cluster.services.forEach(service -> service.with(
                        "tidemark.connections.erp.url", wire.settings().url())
                .with("tidemark.connections.erp.username", "root"));
        Api api = cluster.keepRunning(2).api();
        for (Feed feed : feeds) {
            api.put("/entities/" + feed.entity(), """
                {"connection":"erp","table":"stock","delta":{"method":"LOG","reconcile":false}}""").expect(201);
            api.put(feed.subscription(), "{\"packageRows\":5,\"versions\":\"%s\"}", feed.entity())
                    .expect(201);
            await().atMost(Cluster.PATIENCE).until(new Reader(api, feed, false)::isCaughtUp);
        }
        return api;
    }

    private void torture(Cluster cluster, MysqlProcess server, Wire wire) throws IOException {
        try (Crowd readers = new Crowd();
                Crowd writers = new Crowd()) {
            feeds.forEach(feed -> cluster.services.forEach(
                    service -> readers.add(random.nextLong(), new Reader(service.api(), feed, false)::readCarelessly)));
            for (int writer = 0; writer < WRITERS; writer++) {
                writers.add(random.nextLong(), this::transact);
            }
            for (Fault fault : Fault.schedule(FAULTS, random)) {
                cluster.keepRunning(2);
                System.out.println(fault);
                if (fault == Fault.CRASH_SOURCE) {
                    server.kill();
                    server.start(1, DURABLE);
                } else if (fault == Fault.CUT_SOURCE_IN_MID_ANSWER) {
                    Fault.cutRepeatedly(wire, 20_000, random);
                } else {
                    fault.strike(cluster, random);
                }
                for (Feed feed : feeds) {
                    long begun = cluster.lastRun(feed);
                    await(feed.entity() + " after " + fault)
                            .atMost(Cluster.PATIENCE)
                            .failFast(
                                    () -> assertThat(feed.history().refusals()).isEmpty())
                            .until(() -> feed.history().lastWholeRun() > begun);
                }
            }
        }
    }

    /** Each write enters the table named journal in its own transaction, which may linger or roll back. */
    private void transact(Random own) {
        try (Connection connection = mysql.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            for (int step = own.nextInt(8); step >= 0; step--) {
                int id = own.nextInt(KEYS);
                long token = own.nextInt(4) == 0 ? 0 : tokens.incrementAndGet();
                String values = " VALUES (" + id + ", " + token + ")";
                if (statement.executeUpdate(
                                token == 0 ? "DELETE FROM stock WHERE id = " + id : "REPLACE INTO stock" + values)
                        > 0) {
                    statement.execute("INSERT INTO journal" + values);
                }
            }
            Fault.pause(Duration.ofMillis(own.nextInt(20) == 0 ? 1200 : own.nextInt(60)));
            statement.execute(own.nextInt(8) == 0 ? "ROLLBACK" : "COMMIT");
        } catch (SQLException e) {
            // A server that is going or coming, and deadlocks among the writers, are part of the test.
            assertThat(e.getSQLState())
                    .as("An application's write failed: %s", e)
                    .matches("08...|40001");
        }
        Fault.pause(Duration.ofMillis(own.nextInt(200)));
    }

    private void judge() throws SQLException {
        Set<Write> committed = writes("journal");
        feeds.forEach(feed -> System.out.printf("  %s: %s%n", feed.entity(), feed.history()));
        assertThat(latest.history().judge(committed, writes("stock"), false)).isEmpty();
        Map<Anomaly, List<String>> findings = all.history().judge(committed, writes("stock"), false);
        // A run of all versions may hold a key twice, but no version may come under two offsets.
        findings.remove(Anomaly.REPEATED);
        assertThat(findings).isEmpty();
        assertThat(all.history().writes().stream().filter(write -> !write.isDelete()))
                .containsExactlyInAnyOrderElementsOf(
                        committed.stream().filter(write -> !write.isDelete()).collect(Collectors.toSet()));
    }

    private Set<Write> writes(String table) throws SQLException {
        Set<Write> writes = new HashSet<>();
        try (Connection connection = mysql.connect();
                ResultSet rows = connection.createStatement().executeQuery("SELECT id, token FROM " + table)) {
            while (rows.next()) {
                writes.add(new Write(rows.getLong(1), rows.getLong(2)));
            }
        }
        return writes;
    }
}
