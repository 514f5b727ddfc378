package dev.tidemark.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.tidemark.connect.Topic.Message;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceProcess;
import dev.tidemark.support.ServiceTest;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.apache.kafka.connect.storage.StringConverter;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The connector on a worker without exactly-once support. Each test has a table, entity and topic of one name. */
class ConnectorIT extends ServiceTest {
    private ConnectWorker worker;
    private String name;
    private String subscription;
    private Topic topic;

    @BeforeAll
    void startWorker() {
        worker = new ConnectWorker(unique("group"), false).startInThisJvm();
    }

    @AfterAll
    void stopWorker() {
        worker.close();
    }

    @BeforeEach
    void chooseName() {
        name = unique("t");
        subscription = "/subscriptions/" + name + "/" + name;
        topic = Topic.committed(name);
    }

    @AfterEach
    void removeConnector() {
        worker.send("DELETE", "/connectors/" + name, null);
        topic.close();
    }

    @Test
    void deliversTypedRowsThenChangesAndFollowsTheSchema() {
        define("amount numeric(30,5), day date, at timestamptz(3), exact timestamptz, tags text[]");
        db.execute(
                "INSERT INTO " + name + " VALUES (1, 1234567890123456789012345.00001, '1582-10-10',"
                        + " '2024-01-02 03:04:05.678+01', '2024-01-02 03:04:05.000777Z', '{a,NULL}'), (2, 0, NULL, NULL, NULL, NULL)");
        start("exactly.once.support", "requested");

        Message loaded = withId(topic.awaitCount(2), 1);
        Struct row = struct(loaded);
        assertThat(row.get("amount")).isEqualTo(new BigDecimal("1234567890123456789012345.00001"));
        assertThat(((Date) row.get("day")).toInstant()).isEqualTo("1582-10-10T00:00:00Z");
        assertThat(((Date) row.get("at")).toInstant()).isEqualTo("2024-01-02T02:04:05.678Z");
        assertThat(row.get("exact")).isEqualTo("2024-01-02T03:04:05.000777Z");
        assertThat(row.<String>getArray("tags")).containsExactly("a", null);
        assertThat(Stream.of("op", "run.type", "offset", "replace").map(loaded::header))
                .containsExactly("U", "INIT", "1:1:1", "true");

        db.execute("DELETE FROM " + name + " WHERE id = 2");
        Message deleted = topic.awaitCount(3).get(2);
        assertThat(deleted.id()).isEqualTo(2);
        assertThat(deleted.value()).isNull();
        assertThat(Stream.of("op", "run.type", "replace").map(deleted::header)).containsExactly("D", "DELTA", null);

        db.execute("ALTER TABLE " + name + " ADD note text; INSERT INTO " + name + " (id, note) VALUES (3, 'new')");
        assertThat(struct(withId(topic.awaitCount(4), 3)).get("note")).isEqualTo("new");
        awaitConfirmed();
    }

    @Test
    void passesTheServicesJsonOnAsItIs() {
        define("amount numeric(9,2), note text");
        db.execute("INSERT INTO " + name + " VALUES (1, 'NaN', E'é\\r\\n'), (2, 1.10, NULL)");
        String strings = StringConverter.class.getName();
        start("format", "json", "key.converter", strings, "value.converter", strings);
        topic.awaitCount(2);
        db.execute("DELETE FROM " + name + " WHERE id = 2");

        assertThat(topic.awaitCount(3))
                .map(message -> message.raw().key() + " " + message.raw().value())
                .containsExactly(
                        "{\"id\":1} {\"_op\":\"U\",\"id\":1,\"amount\":\"NaN\",\"note\":\"é\\r\\n\"}",
                        "{\"id\":2} {\"_op\":\"U\",\"id\":2,\"amount\":1.10,\"note\":null}",
                        "{\"id\":2} null");
        awaitConfirmed();
    }

    @Test
    void filtersProjectsAndSizesPackagesOnACronSchedule() {
        defineWithRows(400);
        start(
                "cron",
                "* * * * * *",
                "filters",
                "[{\"field\":\"ID\",\"op\":\"LE\",\"value\":300}]",
                "columns",
                "n",
                "package.bytes",
                "2048",
                "entity." + name + ".tombstones.on.delete",
                "false");

        List<Message> loaded = topic.awaitCount(300);
        assertThat(loaded).hasSize(300).anyMatch(message -> message.offset().equals("1:3:1"));
        assertThat(withId(loaded, 7).value()).isEqualTo(Response.parse("{\"id\":7,\"n\":0,\"_op\":\"U\"}"));

        db.execute("DELETE FROM " + name + " WHERE id = 7");
        assertThat(topic.awaitCount(301).get(300).value())
                .isEqualTo(Response.parse("{\"id\":7,\"n\":null,\"_op\":\"D\"}"));
    }

    @Test
    void confirmsARunOnlyWhenKafkaHasItsLastRecord(@TempDir Path scratch) throws IOException {
        defineWithRows((int) Turnstile.HELD_RECORD);
        Path turnstile = scratch.resolve("turnstile");
        Turnstile.holdIn(turnstile, 1);
        worker.put(name, connector(Turnstile.at(turnstile))).expect(201);

        topic.awaitCount((int) Turnstile.HELD_RECORD - 1);
        // By now the task has read all of run 1, and has had many turns in which to confirm it.
        await().atMost(ConnectWorker.PATIENCE)
                .until(() -> api.get(subscription + "/runs/5").status() == 200);
        assertThat(api.get(subscription + "/runs/1").json().hasNonNull("confirmedAt"))
                .isFalse();

        Turnstile.holdIn(turnstile, 0);
        awaitConfirmed();
        long created = Instant.parse(api.get(subscription + "/runs/1").text("/createdAt"))
                .toEpochMilli();
        assertThat(worker.rest().get("/connectors/" + name + "/offsets").json().at("/offsets/0"))
                .isEqualTo(Response.parse("""
                        {"partition":{"entity":"%s","subscriber":"%1$s"},
                         "offset":{"run":1,"package":1,"record":50,"last":true,"created":%d}}""".formatted(name, created)));
    }

    @Test
    void confirmsARunWhoseLastRecordATransformationDrops() {
        defineWithRows(2);
        start(
                "transforms", "drop",
                "transforms.drop.type", "org.apache.kafka.connect.transforms.Filter",
                "transforms.drop.predicate", "tombstone",
                "predicates", "tombstone",
                "predicates.tombstone.type", "org.apache.kafka.connect.transforms.predicates.RecordIsTombstone");
        topic.awaitCount(2);

        db.execute("BEGIN; UPDATE " + name + " SET n = 1; DELETE FROM " + name + " WHERE id = 2; COMMIT");

        topic.awaitCount(3);
        awaitConfirmed();
        assertThat(topic.all()).hasSize(3);
    }

    /** An exactly-once worker commits nothing without a record. Unconfirmed, such runs would fill the backlog for good. */
    @Test
    void confirmsEmptyLoadsWithoutACommit() {
        defineWithRows(0);
        ConnectorSettings settings = ConnectorSettings.of(connector(Map.of("init.mode", "FULL_EACH_RUN")));
        RemoteSubscription remote = new RemoteSubscription(new ServiceClient(settings), name, name);
        Outlet idle = new Outlet(remote.partition(), new LinkedBlockingQueue<>(), new NoOffsets(), new AtomicLong());
        EntityReader reader = new EntityReader(remote, settings.entity(name), idle, settings.longestBackoff());

        await().pollInterval(Duration.ofMillis(10))
                .atMost(ConnectWorker.PATIENCE)
                .until(() -> {
                    reader.takeTurn();
                    return remote.findRun(3).isPresent();
                });

        assertThat(remote.run(2).isConfirmed()).isTrue();
    }

    @Test
    void offsetsCanBeAlteredAndReset() {
        defineWithRows(5);
        start();
        topic.awaitCount(5);
        awaitConfirmed();
        worker.stop(name);

        assertThat(alter(name, 999_999, 1, 1).body()).contains("no complete run 999999");
        assertThat(alter(name, 1, 2, 1).body()).contains("the run has 1 packages");
        assertThat(alter(name, 1, 1, 6).body()).contains("the package has 5 records");
        assertThat(alter(name, 0, 1, 1).body()).contains("An offset looks like");
        assertThat(alter("other", 1, 1, 1).body()).contains("is none of");
        alter(name, 1, 1, 3).expect(200);
        worker.resume(name);
        assertThat(topic.awaitCount(7).subList(5, 7)).map(Message::offset).containsExactlyInAnyOrder("1:1:4", "1:1:5");

        reset();
        assertThat(topic.awaitCount(12).subList(7, 12))
                .map(message -> message.header("run.type"))
                .containsOnly("INIT");
    }

    @Test
    void goesOnBehindAnExpiredRunButNotPastOne() {
        defineWithRows(2);
        api.put(subscription, "{\"retention\":\"0s\"}").expect(201);
        start();
        topic.awaitCount(2);
        awaitConfirmed();
        worker.stop(name);
        assertThat(api.get(subscription + "/runs/1").text("/expired")).isEqualTo("true");
        assertThat(alter(name, 1, 1, 1).body()).contains("run 1 has expired");

        db.execute("UPDATE " + name + " SET n = 1 WHERE id = 1");
        worker.resume(name);
        assertThat(topic.awaitCount(3)).hasSize(3);
        awaitConfirmed();
        worker.stop(name);

        db.execute("UPDATE " + name + " SET n = 2 WHERE id = 1");
        assertThat(new Replica(api, name, name, "id").sync()).hasSize(1);
        worker.resume(name);
        assertThat(worker.awaitFailure(name)).contains("has expired, and Kafka does not have it", "reset its offsets");
    }

    @Test
    void aDroppedSubscriptionFailsTheTask() {
        defineWithRows(1);
        start();
        topic.awaitCount(1);
        awaitConfirmed();
        worker.stop(name);
        api.delete(subscription + "?force=true").expect(200);

        worker.resume(name);

        assertThat(worker.awaitFailure(name)).contains("offset 1:1:1: the subscription does not exist");
    }

    @Test
    void runNumbersThatTheServiceGivesOutAgainFailTheTask() {
        defineWithRows(1);
        start();
        topic.awaitCount(1);
        awaitConfirmed();

        // As after a restore of the state database: the numbers that the task has seen now name later runs.
        STATE.execute("UPDATE run SET created_at = created_at + interval '1 hour' WHERE entity = ?", name);
        assertThat(worker.awaitFailure(name)).contains("restored", "reset its offsets");

        worker.stop(name);
        worker.resume(name);
        assertThat(worker.awaitFailure(name)).contains("offset 1:1:1", "restored");
    }

    @Test
    void lostCaptureFailsTheTaskUntilAResetLoadsAgain() {
        defineWithRows(2);
        start();
        topic.awaitCount(2);
        awaitConfirmed();

        db.execute("ALTER TABLE " + name + " DISABLE TRIGGER ALL; UPDATE " + name + " SET n = 9");
        assertThat(worker.awaitFailure(name)).contains("NEEDS_REINIT", "reset its offsets");

        reset();
        assertThat(topic.awaitCount(4).subList(2, 4))
                .extracting(Message::id, message -> message.value().get("n").asInt())
                .containsExactlyInAnyOrder(tuple(1L, 9), tuple(2L, 9));
    }

    @Test
    void waitsForASourceThatIsDownAndASubscriptionThatIsPaused() {
        defineWithRows(1);
        start("tidemark.backoff.max.ms", "200");
        topic.awaitCount(1);

        db.refuseConnections();
        await().atMost(ConnectWorker.PATIENCE)
                .until(() -> api.get(subscription + "/runs?limit=1")
                        .text("/items/0/status")
                        .equals("FAILED"));
        api.post(subscription + "/pause").expect(200);
        db.allowConnections();
        db.execute("UPDATE " + name + " SET n = 1");
        await().during(Duration.ofMillis(600))
                .until(() -> worker.taskStates(name).equals(List.of("RUNNING")));
        api.post(subscription + "/resume").expect(200);

        assertThat(topic.awaitCount(2).get(1).value().get("n").asInt()).isEqualTo(1);
    }

    @Test
    void readsASubscriptionWithoutASpillAtMostOnce() {
        defineWithRows(3);
        api.put(subscription, "{\"spill\":false}").expect(201);
        Map<String, String> required = connector(Map.of("name", name, "exactly.once.support", "required"));
        assertThat(new TidemarkSourceConnector().exactlyOnceSupport(required)).hasToString("UNSUPPORTED");
        assertThat(findings(required)).containsOnlyKeys("tidemark.subscriber");

        start();
        topic.awaitCount(3);
        db.execute("DELETE FROM " + name + " WHERE id = 2");

        assertThat(topic.awaitCount(4).get(3).header("op")).isEqualTo("D");
    }

    @Test
    void validationPutsEachFindingOnItsField() {
        defineWithRows(1);
        Map<Map<String, String>, String> wrong = Map.of(
                Map.of("tidemark.url", "http://127.0.0.1:" + ServiceProcess.freePort()), "tidemark.url",
                Map.of(
                                "tidemark.url",
                                "http://127.0.0.1:" + worker.rest().uri("/").getPort()),
                        "tidemark.url",
                Map.of("tidemark.url", api.origin() + "/elsewhere"), "tidemark.url",
                Map.of("tidemark.entities", name + ",missing"), "tidemark.entities",
                Map.of("name", "my connector"), "tidemark.subscriber",
                Map.of("columns", "n,nope"), "columns",
                Map.of("filters", "{\"anyOf\":[{\"field\":\"nope\",\"op\":\"IS_NULL\"}]}"), "filters",
                Map.of("init.mode", "2"), "init.filters",
                Map.of("entity." + name + ".cron", "often"), "entity." + name + ".cron",
                Map.of("entity." + name + ".colums", "n"), "entity." + name + ".colums");

        wrong.forEach((change, field) ->
                assertThat(findings(connector(change))).as("%s", change).containsOnlyKeys(field));
        assertThat(findings(connector(Map.of("tidemark.url", api.origin() + "/api/v1/", "cron", ""))))
                .isEmpty();
        assertThat(worker.put(name, connector(Map.of("entity.other.cron", "* * * * *")))
                        .expect(400)
                        .body())
                .contains("An override is");
        api.get(subscription).expect(404);
    }

    private static Map<String, List<String>> findings(Map<String, String> connector) {
        return new TidemarkSourceConnector()
                .validate(connector).configValues().stream()
                        .filter(field -> !field.errorMessages().isEmpty())
                        .collect(Collectors.toMap(field -> field.name(), field -> field.errorMessages()));
    }

    private void define(String columns) {
        db.execute("CREATE TABLE " + name + " (id int PRIMARY KEY, " + columns + ")");
        api.put("/entities/" + name, """
                {"connection":"%s","table":"%s","delta":{"method":"TRIGGER"}}""", connection, name).expect(201);
    }

    private void defineWithRows(int rows) {
        define("n int, note text");
        db.execute("INSERT INTO " + name + " SELECT g, 0, 'a note' FROM generate_series(1, ?) g", rows);
    }

    private Map<String, String> connector(Map<String, String> more) {
        Map<String, String> connector = new HashMap<>(
                Map.of("tidemark.url", api.origin(), "tidemark.entities", name, "poll.interval.ms", "200"));
        connector.putAll(more);
        return connector;
    }

    private void start(String... namesAndValues) {
        Map<String, String> more = new HashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            more.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        worker.put(name, connector(more)).expect(201);
    }

    private Response alter(String entity, long run, long pack, long record) {
        Map<String, Object> change = Map.of(
                "partition", Map.of("entity", entity, "subscriber", name),
                "offset", Map.of("run", run, "package", pack, "record", record));
        return worker.send("PATCH", "/connectors/" + name + "/offsets", Map.of("offsets", List.of(change)));
    }

    private void reset() {
        worker.stop(name);
        worker.send("DELETE", "/connectors/" + name + "/offsets", null).expect(200);
        worker.resume(name);
    }

    private void awaitConfirmed() {
        await().atMost(ConnectWorker.PATIENCE)
                .until(() -> api.get(subscription).text("/unconfirmedRuns").equals("0"));
    }

    private static Message withId(List<Message> messages, long id) {
        return messages.stream()
                .filter(message -> message.id() == id)
                .findFirst()
                .orElseThrow();
    }

    private static final class NoOffsets implements OffsetStorageReader {
        @Override
        public <T> @Nullable Map<String, Object> offset(Map<String, T> partition) {
            return null;
        }

        @Override
        public <T> Map<Map<String, T>, Map<String, Object>> offsets(Collection<Map<String, T>> partitions) {
            return Map.of();
        }
    }

    /** As a sink connector would get it. */
    private static Struct struct(Message message) {
        try (JsonConverter converter = new JsonConverter()) {
            converter.configure(Map.of(), false);
            return (Struct) converter
                    .toConnectData("", message.raw().value().getBytes(StandardCharsets.UTF_8))
                    .value();
        }
    }
}
