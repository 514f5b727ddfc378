package dev.tidemark.torture;

import static dev.tidemark.torture.Cluster.define;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Api;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceProcess;
import dev.tidemark.torture.History.Anomaly;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.postgresql.PGConnection;

/** Real processes and servers, really killed. The tests share them, in the order that needs the fewest starts. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class TortureIT {
    private static final int FAULTS = Integer.getInteger("tidemark.torture.faults", Fault.values().length);
    private static final long SEED = Long.getLong("tidemark.torture.seed", 1);

    private static final int BANK_STEPS = 6;

    private Cluster cluster;

    @BeforeAll
    void startDatabases() throws IOException {
        cluster = new Cluster();
    }

    @AfterAll
    void stopEverything() throws IOException {
        try (Cluster ending = cluster) {
            ending.saveLogs(Path.of("target", "torture"));
        }
    }

    @Test
    @Order(0)
    @Tag("slow")
    void aScheduleFiresOnceThoughTwoInstancesRun() {
        Api api = cluster.keepRunning(2).api();
        Api other = cluster.services.get(1).api();
        cluster.source.jdbc().sql("CREATE TABLE ticks AS SELECT 1 AS id").update();
        define(api, "ticks", "ticks", "\"method\":\"NONE\"");
        String path = "/subscriptions/ticks/clock";
        Instant registered = Instant.now();
        // Scheduled runs without rows would share one record.
        api.put(path, "{\"initMode\":\"FULL_EACH_RUN\",\"schedule\":{\"every\":\"2s\"}}")
                .expect(201);

        await().atMost(Cluster.PATIENCE).until(() -> other.items(path + "/runs").size() >= 4);

        assertThat(other.items(path + "/runs"))
                .allSatisfy(run -> assertThat(Instant.parse(run.get("createdAt").asString()))
                        .isAfter(registered.plusSeconds(2 * run.get("number").asLong())));
        other.delete(path + "?force=true").expect(200);
    }

    @Test
    @Order(1)
    @Tag("slow")
    void nothingIsLostInventedRepeatedOrRewrittenUnlessTheGuardIsOff() throws Exception {
        String additive = "\"method\":\"NUMERIC\",\"field\":\"id\",\"type\":\"ADDITIVE\"";
        Feed planted = new Feed("unguarded", "events", additive + ",\"guard\":false");
        List<Feed> feeds = List.of(
                new Feed("triggered", "stock", "\"method\":\"TRIGGER\""),
                new Feed("logged", "stock", "\"method\":\"LOG\""),
                new Feed("compared", "stock", "\"method\":\"COMPARE\""),
                // A comparison would hide a row that the guard has lost.
                new Feed("stamped", "prices", "\"method\":\"TIMESTAMP\",\"field\":\"changed\",\"reconcile\":false"),
                new Feed("counted", "events", additive),
                planted);

        Random random = new Random(SEED);
        int underWay = 0;
        Workload workload = new Workload(cluster, "shop", feeds, 5, false, random);
        try (workload) {
            workload.awaitANewRunOfEach("the start");
            commitBehindTheBackOf(planted, workload);
            for (Fault fault : Fault.schedule(FAULTS, random)) {
                workload.resume();
                System.out.printf("%tT %s%n", LocalTime.now(ZoneOffset.UTC), fault);
                underWay += fault.strike(cluster, random) ? 1 : 0;
                workload.awaitANewRunOfEach(fault);
            }
        }
        ServiceProcess survivor = cluster.keepRunning(1);
        Instant quiet = Instant.now().plusSeconds(1);
        feeds.forEach(feed -> await().atMost(Cluster.PATIENCE).until(() -> {
            // A timestamp pointer passes a second only once that has ended.
            return Instant.now().isAfter(quiet) && new Reader(survivor.api(), feed, false).isCaughtUp();
        }));

        System.out.printf(
                "Torture with seed %d: %d faults, %d with a run under way; %d runs took more than one attempt,"
                        + " %d of them behind a stored package%n",
                SEED, FAULTS, underWay, cluster.runs("attempt > 1"), cluster.runsResumedHalfway());
        SoftAssertions.assertSoftly(softly ->
                feeds.forEach(feed -> softly.assertThat(workload.judge(feed).keySet())
                        .as(feed.entity())
                        .isEqualTo(feed == planted ? Set.of(Anomaly.LOST) : Set.of())));
        assertThat(cluster.runs("attempt > 1")).as("runs that a fault hit").isPositive();
        assertThat(cluster.incidents()).isEmpty();
    }

    /** The writers do this by chance. Once for certain, so that the planted fault never goes unnoticed by luck. */
    private void commitBehindTheBackOf(Feed feed, Workload workload) throws SQLException {
        try (Connection late = workload.connect();
                Statement statement = late.createStatement()) {
            late.setAutoCommit(false);
            ResultSet written = statement.executeQuery(Writer.EVENTS + " RETURNING id");
            written.next();
            long id = written.getLong(1);
            workload.write(Writer.EVENTS);
            await().atMost(Cluster.PATIENCE).until(() -> feed.history().hasSeenAnIdAbove(id));
            late.commit();
        }
    }

    @Test
    @Order(2)
    void theBooksBalanceThoughTheServiceIsKilledInMidRead() throws Exception {
        ServiceProcess service = cluster.keepRunning(1);
        Api api = service.api();
        Bank bank = new Bank(cluster.source);
        define(api, "accounts", "pgbench_accounts", "\"method\":\"TRIGGER\"");
        define(
                api,
                "bookings",
                "pgbench_history",
                "\"method\":\"TIMESTAMP\",\"field\":\"mtime\",\"type\":\"ADDITIVE\"");
        Replica accounts = new Replica(api, "accounts", "bank", "aid");
        Replica bookings = new Replica(api, "bookings", "bank");
        api.put(accounts.path(), "{\"packageRows\":1000}").expect(201);
        api.put(bookings.path(), "{\"packageRows\":20}").expect(201);

        try (Crowd crowd = new Crowd()) {
            crowd.allow(BANK_STEPS);
            IntStream.range(0, 3).forEach(client -> crowd.add(client, bank::doBusiness));
            bookings.sync();
            crowd.allow(BANK_STEPS);
            try (Connection holder = cluster.holdBackPackage(10);
                    InputStream download =
                            api.stream("POST", accounts.path() + "/delta").body()) {
                assertThat(download.read()).isEqualTo('{');
                api.header("Prefer", "wait=0").post(bookings.path() + "/runs");
                service.kill();
                assertThatThrownBy(download::readAllBytes).isInstanceOf(IOException.class);
            }
            assertThat(cluster.runs("entity = 'accounts' AND status = 'RUNNING' AND packages > 0"))
                    .isOne();
            service.start();
            crowd.allow(BANK_STEPS);
            accounts.sync();
            bookings.sync();
        }
        accounts.sync();
        long booked = cluster.source
                .jdbc()
                .sql("SELECT count(*) FROM pgbench_history")
                .query(Long.class)
                .single();
        await().atMost(Cluster.PATIENCE).until(() -> bookings.sync().isEmpty() && bookings.size() >= booked);

        System.out.printf("Balanced %d accounts against %d bookings%n", accounts.size(), booked);
        assertThat(sumByAccount(accounts, "abalance")).isNotEmpty().isEqualTo(sumByAccount(bookings, "delta"));
        try (Connection source = cluster.source.connect()) {
            accounts.assertMatches(source, "SELECT * FROM pgbench_accounts");
            bookings.assertMatches(source, "SELECT * FROM pgbench_history");
        }
    }

    private static Map<Integer, Long> sumByAccount(Replica copy, String amount) {
        Map<Integer, Long> sums = new HashMap<>();
        copy.rows()
                .forEach(row ->
                        sums.merge(row.get("aid").asInt(), row.get(amount).asLong(), Long::sum));
        sums.values().removeIf(sum -> sum == 0);
        return sums;
    }

    @Test
    @Order(3)
    void aRunIsTakenFromAnInstanceThatFellSilentInTheMiddleOfAWrite() throws SQLException {
        Api api = cluster.keepRunning(1).api();
        cluster.source.jdbc().sql("CREATE TABLE held (id int PRIMARY KEY)").update();
        define(api, "held", "held", "\"method\":\"NONE\"");
        api.put("/subscriptions/held/nightly").expect(201);
        cluster.source.jdbc().sql("ALTER TABLE held RENAME TO hidden").update();
        api.post("/subscriptions/held/nightly/runs").expect(422);
        cluster.source.jdbc().sql("ALTER TABLE hidden RENAME TO held").update();

        try (Connection silent = cluster.state.connect();
                Statement statement = silent.createStatement()) {
            statement.execute("SET application_name = 'tidemark'");
            statement.execute("CREATE TEMPORARY TABLE copied (line text)");
            statement.execute("UPDATE run SET status = 'RUNNING', heartbeat_at = now() WHERE entity = 'held'");
            silent.setAutoCommit(false);
            statement.execute("SELECT FROM run WHERE entity = 'held' FOR NO KEY UPDATE");
            silent.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY copied FROM STDIN");

            await().atMost(Cluster.PATIENCE).until(() -> cluster.runs("entity = 'held' AND status = 'COMPLETE'") == 1);
        }
    }

    @Test
    @Order(4)
    @Tag("slow")
    void anUnconfirmedDeltaIsRecoveredAfterAKillWhileTheSourceIsDown() {
        ServiceProcess service = cluster.keepRunning(1);
        Api api = service.api();
        cluster.source
                .jdbc()
                .sql("CREATE TABLE notes AS SELECT 1 AS id, 'old' AS note UNION SELECT 2, 'old';"
                        + " ALTER TABLE notes ADD PRIMARY KEY (id)")
                .update();
        define(api, "notes", "notes", "\"method\":\"TRIGGER\"");
        Replica notes = new Replica(api, "notes", "nightly", "id");
        notes.sync();
        cluster.source
                .jdbc()
                .sql("UPDATE notes SET note = 'new'; DELETE FROM notes WHERE id = 2")
                .update();
        Response unconfirmed = api.post(notes.path() + "/delta");
        assertThat(unconfirmed.rows()).map(row -> row.get("_op").asString()).containsExactly("U", "D");

        service.kill();
        cluster.source.allowConnections(false);
        try {
            cluster.source.terminateSessions();
            service.start();

            assertThat(api.root().get("/actuator/health").text("/status")).isEqualTo("UP");
            api.get("/entities/notes/preview").expect(503, "SOURCE_UNAVAILABLE");
            for (int time = 0; time < 2; time++) {
                Response recovered = api.get(notes.path() + "/recovery").expect(200);
                assertThat(recovered.run()).isEqualTo(unconfirmed.run());
                assertThat(recovered.bytes()).isEqualTo(unconfirmed.bytes());
            }
        } finally {
            cluster.source.allowConnections(true);
        }
    }
}
