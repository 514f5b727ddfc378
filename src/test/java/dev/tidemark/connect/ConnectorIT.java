package dev.tidemark.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.connect.Topic.Message;
import dev.tidemark.connect.client.RemoteSubscription;
import dev.tidemark.connect.config.ConnectorSettings;
import dev.tidemark.connect.reader.DroppedRecords;
import dev.tidemark.connect.reader.EntityReader;
import dev.tidemark.connect.reader.SourcePartition;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceProcess;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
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
import org.apache.kafka.connect.storage.StringConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the connector delivers, and how its settings and offsets steer it. */
class ConnectorIT extends WorkerTest {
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
    void writesDebeziumsEnvelopeWithATombstoneBehindEachDelete() {
        defineWithRows(1);
        start("format", "debezium");
        assertThat(topic.awaitCount(1).get(0).value().at("/after/note").asString())
                .isEqualTo("a note");

        db.execute("DELETE FROM " + name);

        List<Message> deleted = topic.awaitCount(3).subList(1, 3);
        assertThat(deleted.get(0).value().get("op").asString()).isEqualTo("d");
        assertThat(deleted.get(1).value()).isNull();
        assertThat(deleted).map(Message::id).containsExactly(1L, 1L);
        awaitConfirmed();
        assertThat(worker.rest()
                        .get("/connectors/" + name + "/offsets")
                        .json()
                        .at("/offsets/0/offset/last")
                        .asBoolean())
                .isTrue();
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
        RemoteSubscription remote = new RemoteSubscription(settings.newClient(), name, name);
        SourcePartition idle = new SourcePartition(
                remote.partition(),
                new LinkedBlockingQueue<>(),
                new OneOffset(),
                new AtomicLong(),
                new DroppedRecords(false));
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
    void aResetReachesAnEntityThatNeverSentARow() {
        String silent = unique("t");
        defineWithRows(1);
        db.execute("CREATE TABLE " + silent + " (id int PRIMARY KEY); INSERT INTO " + silent + " VALUES (1)");
        defineEntity(silent);
        String entities = name + "," + silent;
        start("tidemark.entities", entities, "entity." + silent + ".init.mode", "WITHOUT_DATA");
        topic.awaitCount(1);
        awaitConfirmed();
        await().atMost(ConnectWorker.PATIENCE)
                .until(() -> api.get("/subscriptions/" + silent + "/" + name + "/runs/1/result")
                                .status()
                        == 200);
        worker.stop(name);
        worker.put(name, connector(Map.of("tidemark.entities", entities, "init.mode", "WITH_DATA")))
                .expect(200);

        reset();

        try (Topic loaded = Topic.committed(silent)) {
            assertThat(loaded.awaitCount(1).get(0).header("run.type")).isEqualTo("INIT");
        }
        topic.awaitCount(2);
        awaitConfirmed();
        worker.stop(name);
        Map<String, Object> resetOne = new HashMap<>(Map.of("partition", Map.of("entity", silent, "subscriber", name)));
        resetOne.put("offset", null);
        worker.send("PATCH", "/connectors/" + name + "/offsets", Map.of("offsets", List.of(resetOne)))
                .expect(200);
        assertThat(api.get(subscription).json().hasNonNull("pointer"))
                .as("the other entity goes on")
                .isTrue();
        assertThat(api.get("/subscriptions/" + silent + "/" + name).json().hasNonNull("pointer"))
                .isFalse();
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

    private static Message withId(List<Message> messages, long id) {
        return messages.stream()
                .filter(message -> message.id() == id)
                .findFirst()
                .orElseThrow();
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
