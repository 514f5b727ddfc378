package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceProcess;
import dev.tidemark.support.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** Limits and encryption need settings of their own, so these tests share one process with a small heap. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class LimitsIT {
    private static final int CONCURRENT_RUNS = 8;
    private static final String OLD_KEY = Base64.getEncoder().encodeToString(new byte[32]);
    private static final String NEW_KEY =
            Base64.getEncoder().encodeToString("n".repeat(32).getBytes(StandardCharsets.US_ASCII));

    private final TestDatabase state = TestDatabase.create();
    private final TestDatabase db = TestDatabase.create();
    private ServiceProcess service;
    private Api api;

    @BeforeAll
    void start() {
        service = ServiceProcess.on(state)
                .withConnection("src", db)
                .withJvmOption("-Xmx256m")
                .with("tidemark.runs.max-concurrent", CONCURRENT_RUNS)
                .with("tidemark.runs.max-queued", 62 - CONCURRENT_RUNS)
                .with("tidemark.runs.max-unconfirmed", 3)
                .with("tidemark.runs.takeover-after", "1h")
                .with("tidemark.runs.upkeep-interval", "2s")
                .with("tidemark.source.lock-timeout", "1h")
                .with("tidemark.delivery.max-downloads", 8)
                .with("tidemark.delivery.max-waiting", 60)
                .with("tidemark.spill.quota", "8MB")
                .with("tidemark.spill.keys.old", OLD_KEY)
                .with("tidemark.spill.active-key", "old");
        api = service.start().api();
        db.execute("CREATE TABLE small AS SELECT i AS id, 'confidential' AS note FROM generate_series(1, 5) i");
    }

    @BeforeEach
    void dropSubscriptions() {
        api.items("/subscriptions")
                .forEach(item ->
                        api.delete("/subscriptions/" + item.get("entity").asString() + "/"
                                + item.get("subscriber").asString() + "?force=true"));
    }

    @AfterAll
    void stop() {
        service.close();
        db.close();
        state.close();
    }

    @Test
    void aFullBacklogRefusesNewRunsAndLosesNone() {
        String reader = subscribe("small", "backlog", "{\"initMode\":\"FULL_EACH_RUN\"}");
        IntStream.range(0, 3).forEach(run -> api.post(reader + "/runs").expect(201));

        api.post(reader + "/runs").expect(409, "BACKLOG_FULL");

        assertThat(api.post(reader + "/delta?ack=auto").rows()).hasSize(5);
        api.post(reader + "/runs").expect(201);
    }

    @Test
    void pastTheQuotaARunFailsAndCanBeResumed() {
        db.execute("CREATE TABLE noise AS SELECT i AS id, string_agg(md5(i || '.' || j), '') AS note"
                + " FROM generate_series(1, 100) i, generate_series(1, 3000) j GROUP BY i");
        String first = subscribe("noise", "first", "{\"retention\":0}");
        String second = subscribe("noise", "second", "{\"packageRows\":10}");
        api.post(first + "/runs").expect(201);

        api.post(second + "/runs").expect(409, "SPILL_FULL");
        assertThat(api.get(second + "/runs/1").json().get("packages").asInt()).isBetween(1, 9);

        api.post(first + "/runs/1/ack").expect(200);
        assertThat(api.post(second + "/runs").expect(201).text("/number")).isEqualTo("1");
        assertThat(api.get(second + "/runs/1/rows").rows()).hasSize(100);
    }

    @Test
    void tooManyRunsAreRefusedAndTooManyCallersAreNotKeptWaiting() throws SQLException {
        List<String> readers = IntStream.range(0, 63)
                .mapToObj(i -> subscribe("small", "r" + i, "{}"))
                .toList();
        Api patient = api.header("Prefer", "wait=3600");
        ExecutorService clients = Executors.newCachedThreadPool();
        List<CompletableFuture<Response>> answers;

        try (Connection blocker = db.begin("LOCK small")) {
            answers = readers.subList(0, 62).stream()
                    .map(reader -> CompletableFuture.supplyAsync(() -> patient.post(reader + "/runs"), clients))
                    .toList();
            clients.shutdown();
            await().until(() -> answers.stream().filter(Future::isDone).count() == 2);

            Response refused = patient.post(readers.get(62) + "/runs").expect(429, "TOO_MANY_RUNS");
            assertThat(refused.header("Retry-After")).isNotNull();
            assertThat(refused.detail()).contains("max-queued");
            assertThat(api.post(readers.get(0) + "/delta").expect(429).detail()).contains("max-waiting");
        }

        assertThat(answers.stream()
                        .collect(Collectors.groupingBy(answer -> answer.join().status(), Collectors.counting())))
                .isEqualTo(Map.of(201, 60L, 202, 2L));
        api.post(readers.get(62) + "/runs").expect(201);
    }

    @Test
    void readersThatStallHoldNoTransactionAndStarveNoOne() throws IOException {
        db.execute("CREATE TABLE wide AS SELECT i AS id, repeat('x', 100000) AS note FROM generate_series(1, 600) i");
        String reader = subscribe("wide", "slow", "{}");
        api.post(reader + "/runs").expect(201);
        List<HttpResponse<InputStream>> stalled = Stream.generate(() -> api.stream("GET", reader + "/recovery"))
                .limit(8)
                .toList();

        api.get(reader + "/recovery").expect(429, "TOO_MANY_RUNS");
        String other = subscribe("small", "other", "{}");
        api.post(other + "/runs").expect(201);
        await().until(() -> state.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND xact_start IS NOT NULL AND application_name = 'tidemark'")
                == 0);

        stalled.get(0).body().close();
        await().untilAsserted(() -> api.get(other + "/recovery").expect(200));
        api.get(other + "/recovery?format=parquet").expect(429, "TOO_MANY_RUNS");
        for (HttpResponse<InputStream> download : stalled) {
            download.body().close();
        }
        await().untilAsserted(() -> api.get(other + "/recovery?format=parquet").expect(200));
    }

    @Test
    void theLargestRowsBehindTinyOnesReachEightReadersAtOnce() {
        db.execute("""
                CREATE TABLE mixed AS
                SELECT i AS id, CASE WHEN i > 5000 THEN repeat(repeat('x', 1000), 16000 + i % 2) ELSE 'tiny' END::bytea AS note
                FROM generate_series(1, 5004) i;
                ALTER TABLE mixed ADD PRIMARY KEY (id)""");
        List<String> readers = IntStream.range(0, CONCURRENT_RUNS)
                .mapToObj(i -> subscribe("mixed", "huge" + i, "{}"))
                .toList();
        ExecutorService clients = Executors.newCachedThreadPool();

        List<Future<Long>> sizes = readers.stream()
                .map(reader -> clients.submit(() -> {
                    try (InputStream rows =
                            api.stream("POST", reader + "/delta?format=csv").body()) {
                        return rows.transferTo(OutputStream.nullOutputStream());
                    }
                }))
                .toList();
        clients.shutdown();

        assertThat(sizes).map(Future::get).allMatch(size -> size > 4 * 16_000_000L * 2);
        assertThat(readers)
                .map(reader -> api.get(reader + "/runs/1/result").expect(200).text("/rows"))
                .containsOnly("5004");
    }

    @Test
    @Order(Integer.MAX_VALUE) // Last, so that its subscriptions need not be dropped.
    void fiftyClientsPollTwoHundredSubscriptions() {
        List<String> readers = IntStream.range(0, 200)
                .mapToObj(i -> subscribe("small", "poll" + i, "{}"))
                .toList();
        ExecutorService clients = Executors.newFixedThreadPool(50);
        List<CompletableFuture<Response>> answers = Stream.concat(readers.stream(), readers.stream())
                .map(reader -> CompletableFuture.supplyAsync(() -> api.post(reader + "/delta?ack=auto"), clients))
                .toList();
        clients.shutdown();

        // This process allows only 8 downloads, so a client may be told to come back.
        assertThat(answers)
                .map(answer -> answer.join().status())
                .isSubsetOf(200, 429)
                .contains(200);
    }

    @Test
    void packagesAreEncryptedAndOutliveARotationWhoseRestartHandsARunOver() throws SQLException {
        String reader = subscribe("small", "sealed", "{\"initMode\":\"FULL_EACH_RUN\"}");
        byte[] rows = api.post(reader + "/delta").expect(200).bytes();
        assertThat(state.strings("SELECT encode(data, 'escape') FROM spill_frame"))
                .isNotEmpty()
                .noneMatch(data -> data.contains("confidential"));

        String mails = keepALedgerOfAddresses();
        assertLedgerIsSealedWith("old");

        try (Connection blocker = db.begin("LOCK small")) {
            api.header("Prefer", "wait=0").post(reader + "/runs").expect(202);
            service.stop();
        }
        api = service.with("tidemark.spill.keys.new", NEW_KEY)
                .with("tidemark.spill.active-key", "new")
                .start()
                .api();
        // Nobody asks for it, and a mere lack of heartbeats would take an hour to tell.
        await().untilAsserted(() -> api.get(reader + "/runs/2/result").expect(200));

        assertThat(state.strings("SELECT key_id FROM spill_package ORDER BY run_id"))
                .containsExactly("old", "new");
        assertThat(api.get(reader + "/runs/1/rows").bytes())
                .isEqualTo(api.get(reader + "/runs/2/rows").bytes())
                .isEqualTo(rows);
        assertThat(service.log()).doesNotContain("confidential", OLD_KEY, NEW_KEY, db.password());

        await().untilAsserted(() -> assertLedgerIsSealedWith("new"));
        db.execute("DELETE FROM mails WHERE id = '2@example.org'");
        assertThat(api.post(mails + "/delta").lines()).containsExactly("{\"_op\":\"D\",\"id\":\"2@example.org\"}");
    }

    /** It has several pages, so that keys also serve as bounds, and a note. */
    private String keepALedgerOfAddresses() {
        db.execute("CREATE TABLE mails AS SELECT i || '@example.org' AS id FROM generate_series(1, 1200) i");
        api.put("/entities/mails", """
                {"connection":"src","table":"mails","key":["id"],"delta":{"method":"COMPARE"}}""").expect(201);
        String path = subscribe("mails", "reader", "{\"spill\":false}");
        api.post(path + "/delta").expect(200);
        db.execute("DELETE FROM mails WHERE id = '1@example.org'");
        assertThat(api.post(path + "/delta").rows()).hasSize(1);
        return path;
    }

    private void assertLedgerIsSealedWith(String key) {
        String hex = HexFormat.of().formatHex("example.org".getBytes(StandardCharsets.US_ASCII));
        for (String table : List.of("ledger_page", "ledger_note")) {
            assertThat(state.strings("SELECT DISTINCT key_id FROM " + table)).containsExactly(key);
            assertThat(state.strings("SELECT t::text FROM " + table + " t")).noneMatch(row -> row.contains(hex));
        }
    }

    private String subscribe(String table, String subscriber, String settings) {
        if (api.get("/entities/" + table).status() == 404) {
            api.put("/entities/" + table, """
                    {"connection":"src","table":"%s","key":["id"],"delta":{"method":"NONE"}}""", table).expect(201);
        }
        String path = "/subscriptions/" + table + "/" + subscriber;
        api.put(path, settings).expect(201);
        return path;
    }
}
