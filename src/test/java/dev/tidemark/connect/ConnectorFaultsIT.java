package dev.tidemark.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.tidemark.connect.Topic.Message;
import dev.tidemark.connect.client.RemoteSubscription;
import dev.tidemark.connect.config.ConnectorSettings;
import dev.tidemark.connect.convert.SourceOffset;
import dev.tidemark.connect.reader.DroppedRecords;
import dev.tidemark.connect.reader.EntityReader;
import dev.tidemark.connect.reader.RunRecord;
import dev.tidemark.connect.reader.SourcePartition;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.recovery.Healing;
import dev.tidemark.engine.run.RunNumbers;
import dev.tidemark.support.Replica;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

/** The connector through gaps, lost runs, outages and rows that cannot be sent. */
@Tag("slow")
class ConnectorFaultsIT extends WorkerTest {
    @Autowired
    private Healing healing;

    @Autowired
    private RunNumbers runNumbers;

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
    void aKeyThatWentDuringAGapGetsOneTombstoneAlsoUnderASubscriptionThatHadLoadedBefore() {
        defineWithRows(3);
        // The first release's connector left its subscriptions like this.
        start("deletes.on.replace", "false");
        topic.awaitCount(3);
        worker.put(name, connector(Map.of())).expect(200);
        await().atMost(ConnectWorker.PATIENCE)
                .until(() ->
                        api.get(subscription).json().path("deletesOnReplace").asBoolean(false));
        db.execute("UPDATE " + name + " SET n = 1 WHERE id = 1");
        topic.awaitCount(4);

        db.execute("ALTER TABLE " + name + " DISABLE TRIGGER ALL; DELETE FROM " + name + " WHERE id = 2");
        topic.awaitCount(7);
        db.execute("ALTER TABLE " + name + " ADD size int DEFAULT 5");

        awaitTopicEqualsTable();
        assertThat(topic.all())
                .filteredOn(message -> message.value() == null)
                .map(Message::id)
                .containsExactly(2L);
    }

    @Test
    void aKeyThatWentBetweenFullRunsGetsOneTombstone() {
        defineWithRows(2);
        start("init.mode", "FULL_EACH_RUN");
        topic.awaitCount(2);

        db.execute("DELETE FROM " + name + " WHERE id = 2");

        int seen = topic.awaitUntil(messages -> messages.stream().anyMatch(message -> message.value() == null))
                .size();
        assertThat(topic.awaitCount(seen + 2))
                .filteredOn(message -> message.value() == null)
                .map(Message::id)
                .containsExactly(2L);
    }

    /** The test plays an exactly-once worker, which reports a dropped record after it has stored later offsets. */
    @Test
    void takesTheStoredOffsetBackBeforeADroppedRow() throws InterruptedException {
        defineWithRows(3);
        ConnectorSettings settings = ConnectorSettings.of(connector(Map.of()));
        RemoteSubscription remote = new RemoteSubscription(settings.newClient(), name, name);
        BlockingQueue<List<SourceRecord>> batches = new LinkedBlockingQueue<>();
        OneOffset offsets = new OneOffset();
        SourcePartition partition =
                new SourcePartition(remote.partition(), batches, offsets, new AtomicLong(), new DroppedRecords(true));
        EntityReader reader = new EntityReader(remote, settings.entity(name), partition, settings.longestBackoff());
        await().pollInterval(Duration.ofMillis(10)).until(() -> reader.takeTurn() && !batches.isEmpty());
        reader.takeTurn();

        List<SourceRecord> batch = batches.remove();
        offsets.stored = Map.copyOf(batch.get(2).sourceOffset());
        batch.forEach(record -> ((RunRecord) record).settle(record != batch.get(1)));
        reader.takeTurn();

        assertThat(reader.stopReason().orElseThrow()).contains("offset 1:1:2");
        assertThat(batches.remove())
                .map(record -> SourceOffset.of(record.sourceOffset()).toString())
                .containsExactly("1:1:1");
        assertThat(remote.run(1).isConfirmed()).isFalse();
    }

    @Test
    void goesOnPastADamagedRun() {
        startAndStopWithRows(2);
        db.execute("UPDATE " + name + " SET n = 1; DELETE FROM " + name + " WHERE id = 2");
        long damaged = runAndGetNumber();
        STATE.execute("""
                UPDATE spill_frame SET checksum = checksum # 1
                WHERE run_id = (SELECT id FROM run WHERE entity = ? AND number = ?)""", name, damaged);

        worker.resume(name);

        awaitTopicEqualsTable();
    }

    @Test
    void goesOnAfterARestoreThatLostTheRunOfItsOffset() {
        startAndStopWithRows(2);
        db.execute("UPDATE " + name + " SET n = 1");
        STATE.execute("DELETE FROM run WHERE entity = ?", name);
        worker.resume(name);
        assertThat(worker.awaitFailure(name)).as("while no load is due").contains("no complete run 1");

        worker.stop(name);
        SubscriptionId id = new SubscriptionId(name, name);
        runNumbers.skipAhead(id);
        healing.reportGap(id, "The state database was restored or copied.");
        worker.resume(name);

        awaitTopicEqualsTable();
        assertThat(topic.all()).anyMatch(message -> message.offset().matches("\\d{13}:1:1"));
    }

    @Test
    void aRowThatIsTooLargeStopsItsEntityAloneUntilTheLimitIsRaised() {
        String other = unique("t");
        defineWithRows(3);
        db.execute("UPDATE " + name + " SET note = repeat('é', 600000) WHERE id = 2");
        db.execute("CREATE TABLE " + other + " (id int PRIMARY KEY); INSERT INTO " + other + " VALUES (1)");
        defineEntity(other);
        start("tidemark.entities", name + "," + other);

        topic.awaitCount(1);
        try (Topic others = Topic.committed(other)) {
            db.execute("INSERT INTO " + other + " VALUES (2)");
            others.awaitCount(2);
        }
        assertThat(worker.taskStates(name)).containsExactly("RUNNING");
        assertThat(topic.all()).hasSize(1);

        worker.put(name, connector(Map.of("errors.tolerance", "all"))).expect(200);
        assertThat(worker.awaitFailure(name)).contains("offset 1:1:2", "producer.override.max.request.size");
        assertThat(api.get(subscription + "/runs/1").json().hasNonNull("confirmedAt"))
                .isFalse();

        worker.put(
                        name,
                        connector(Map.of(
                                "producer.override.max.request.size",
                                "2000000",
                                "producer.override.compression.type",
                                "gzip")))
                .expect(200);
        awaitTopicEqualsTable();
    }

    @Test
    void aRowThatConnectDropsAsAnErrorIsNeverPassedOver() {
        defineWithRows(3);
        db.execute("UPDATE " + name + " SET note = repeat('x', 2000000) WHERE id = 2");
        start("errors.tolerance", "all", "max.record.bytes", "9000000");
        assertThat(worker.awaitFailure(name)).contains("offset 1:1:2", "max.message.bytes");

        worker.stop(name);
        worker.resume(name);

        assertThat(worker.awaitFailure(name)).contains("offset 1:1:2");
        assertThat(api.get(subscription + "/runs/1").json().hasNonNull("confirmedAt"))
                .isFalse();
    }

    @Test
    void aGapFailsTheTaskUntilAResetWhereTheSubscriptionIsToStop() {
        defineWithRows(2);
        api.put(subscription, "{\"onGap\":\"STOP\"}").expect(201);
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

    private void startAndStopWithRows(int rows) {
        defineWithRows(rows);
        start();
        topic.awaitCount(rows);
        awaitConfirmed();
        worker.stop(name);
    }

    private long runAndGetNumber() {
        return api.post(subscription + "/runs").expect(201).json().get("number").asLong();
    }

    /** Compares what compaction would leave of the topic. */
    private void awaitTopicEqualsTable() {
        Set<JsonNode> table = Set.copyOf(new Replica(api, name, unique("check"), "id")
                .sync().stream()
                        .<JsonNode>map(row -> row.asObject().without("_op"))
                        .toList());
        topic.awaitUntil(messages -> {
            Map<Long, JsonNode> compacted = new HashMap<>();
            messages.forEach(message -> compacted.compute(message.id(), (id, earlier) -> message.value()));
            return table.equals(Set.copyOf(compacted.values()));
        });
        awaitConfirmed();
    }
}
