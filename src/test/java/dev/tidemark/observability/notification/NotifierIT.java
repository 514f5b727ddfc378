package dev.tidemark.observability.notification;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.api.security.KeyedService;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.recovery.Healing;
import dev.tidemark.observability.health.HealthQueries;
import dev.tidemark.support.ServiceTest;
import dev.tidemark.support.TestDatabase;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** Every step is taken by a new notifier, as after a restart or on another replica. */
class NotifierIT extends ServiceTest {
    @Autowired
    private HealthQueries healthQueries;

    @Autowired
    private Outbox outbox;

    @Autowired
    private Healing healing;

    @Autowired
    private ReplicationEvents replications;

    private WebhookReceiver receiver;
    private String entity;
    private String subscription;

    @BeforeEach
    void defineEntity() {
        receiver = new WebhookReceiver();
        entity = unique("told");
        subscription = "/subscriptions/" + entity + "/reader";
        db.execute("CREATE TABLE %1$s (id int PRIMARY KEY); INSERT INTO %1$s VALUES (1)".formatted(entity));
        api.put("/entities/" + entity, """
                {"connection": "%s", "table": "%s", "delta": {"method": "NUMERIC", "field": "id"}}
                """, connection, entity).expect(201);
    }

    @AfterEach
    void closeReceiver() {
        receiver.close();
        STATE.execute("DELETE FROM notification");
    }

    @Test
    void aReplicationSpeaksOnceForAllItsTables() {
        db.execute(
                "CREATE SCHEMA %1$s; CREATE TABLE %1$s.a (id int PRIMARY KEY); CREATE TABLE %1$s.b (id int PRIMARY KEY)"
                        .formatted(entity));
        String path = "/replications/" + entity;
        api.put(path, """
                {"connection": "%s", "tables": ["%2$s.a", "%2$s.b"], "method": "COMPARE"}
                """, connection, entity).expect(201);
        try {
            for (String change : List.of(
                    "SELECT 1",
                    "ALTER TABLE $.a ADD n int; ALTER TABLE $.b ADD n int; INSERT INTO $.a VALUES (1, 1); INSERT INTO $.b VALUES (1, 1)",
                    "ALTER TABLE $.a RENAME TO away",
                    "SELECT 1",
                    "ALTER TABLE $.away RENAME TO a")) {
                db.execute(change.replace("$", entity));
                api.header("Prefer", "wait=120").post(path + "/runs").expect(201);
                told();
            }

            assertThat(told())
                    .filteredOn(type -> !type.equals("HEALED"))
                    .containsExactly("SCHEMA_CHANGED", "DEGRADED", "RECOVERED");
            assertThat(receiver.about(entity))
                    .allMatch(delivery -> !delivery.json().has("subscriber"))
                    .anyMatch(delivery -> delivery.body().contains(entity + ".a: ")
                            && delivery.body().contains(entity + ".b: "));
        } finally {
            api.delete(path).expect(200);
        }
    }

    @Test
    void aFailureIsToldOnceHoweverOftenItRepeatsAndItsEndOnlyAfterASuccess() {
        read();
        assertThat(told()).isEmpty();

        hideTable();
        api.post(subscription + "/runs").expect(422);
        notifier(Duration.ZERO).detect();
        api.post(subscription + "/runs").expect(422);
        assertThat(told()).containsExactly("FAILED");
        api.post(subscription + "/runs/2/cancel").expect(200);
        assertThat(told()).containsExactly("FAILED");

        restoreTable();
        read();
        assertThat(told()).containsExactly("FAILED", "RECOVERED");
    }

    @Test
    void aReplicaThatLookedAtTheSameTimeStoresNothing() {
        read();
        long id = healthQueries
                .get(new SubscriptionId(entity, "reader"))
                .subscription()
                .id();
        var after = new NotifiedState(NotifiedState.Condition.WORKING, null, 1, 0);
        var event = new SubscriptionEvent(
                SubscriptionEvent.EventType.HEALED, null, entity, "reader", Instant.now(), 1L, null, "");

        outbox.add(id, NotifiedState.NOTHING_TOLD, after, List.of(event), Instant.now());
        outbox.add(id, NotifiedState.NOTHING_TOLD, after, List.of(event), Instant.now());

        assertThat(told()).containsExactly("HEALED");
    }

    @Test
    void whatHappenedBetweenTwoLooksIsToldInOrder() {
        read();
        hideTable();
        api.post(subscription + "/runs").expect(422);
        restoreTable();
        for (String reason : List.of("One gap.", "Another gap.")) {
            healing.reportGap(new SubscriptionId(entity, "reader"), reason);
            read();
        }
        db.execute("ALTER TABLE %1$s ADD note text; INSERT INTO %1$s VALUES (2)".formatted(entity));
        read();

        assertThat(told()).containsExactly("FAILED", "HEALED", "HEALED", "SCHEMA_CHANGED", "RECOVERED");
        assertThat(told()).hasSize(5);
        assertThat(receiver.about(entity).get(2).json().path("text").asString()).endsWith("Another gap.");
    }

    @Test
    void aStopEndsWithTheLoadAndNotWithTheReinit() {
        api.put(subscription, "{\"onGap\": \"STOP\"}").expect(201);
        read();
        healing.reportGap(new SubscriptionId(entity, "reader"), "A gap.");
        assertThat(told()).containsExactly("STOPPED");

        api.post(subscription + "/reinit").expect(200);
        assertThat(told()).containsExactly("STOPPED");
        read();
        assertThat(told()).containsExactly("STOPPED", "RECOVERED");
    }

    @Test
    void aTargetsFailureIsToldWithoutTheRow() {
        TestDatabase warehouse = newDatabase();
        warehouse.execute("CREATE TABLE copy (id int PRIMARY KEY CHECK (id < 9))");
        db.execute("INSERT INTO " + entity + " VALUES (987654321)");
        api.put(subscription).expect(201);
        api.put(subscription + "/target", """
                {"kind": "TABLE", "connection": "%s", "table": "copy"}
                """, connection(warehouse.settings().asTarget()))
                .expect(201);
        api.post(subscription + "/runs").expect(201);
        await().untilAsserted(() -> assertThat(told()).containsExactly("FAILED"));

        warehouse.execute("ALTER TABLE copy DROP CONSTRAINT copy_id_check");
        api.post(subscription + "/target/apply").expect(200);

        assertThat(told()).containsExactly("FAILED", "RECOVERED");
        assertThat(receiver.about(entity)).noneMatch(delivery -> delivery.body().contains("987654321"));
    }

    @Test
    void aTargetsGapIsToldAsAHealAndNotAsAFailure() {
        TestDatabase warehouse = newDatabase();
        api.put(subscription).expect(201);
        api.put(subscription + "/target", """
                {"kind": "TABLE", "connection": "%s", "table": "copy"}
                """, connection(warehouse.settings().asTarget()))
                .expect(201);
        api.post(subscription + "/runs").expect(201);
        api.post(subscription + "/target/apply").expect(200);
        warehouse.execute("UPDATE tidemark_applied SET run = 9");
        db.execute("INSERT INTO " + entity + " VALUES (2)");
        api.post(subscription + "/runs").expect(201);
        api.post(subscription + "/target/apply").expect(409, "CONFLICT");
        assertThat(told()).isEmpty();

        api.post(subscription + "/runs").expect(201);

        assertThat(told()).containsExactly("HEALED");
    }

    @Test
    void aRefusedEventIsSentAgainUnderItsIdAndHoldsBackLaterOnes() {
        read();
        told();
        hideTable();
        api.post(subscription + "/runs").expect(422);
        restoreTable();
        read();

        receiver.answerWith(429);
        assertThat(told()).containsExactly("FAILED");
        receiver.answerWith(204);
        notifier(Duration.ofSeconds(60)).deliver();
        assertThat(receiver.about(entity)).hasSize(1);
        assertThat(outbox.oldest()).isPresent();
        notifier(Duration.ofSeconds(121)).deliver();

        assertThat(told()).containsExactly("FAILED", "FAILED", "RECOVERED");
        assertThat(outbox.oldest()).isEmpty();
        List<WebhookReceiver.Delivery> sent = receiver.about(entity);
        String id = sent.get(0).headers().getFirst("webhook-id");
        Instant time =
                Instant.ofEpochSecond(Long.parseLong(sent.get(1).headers().getFirst("webhook-timestamp")));
        assertThat(sent)
                .map(delivery -> delivery.headers().getFirst("webhook-id").equals(id))
                .containsExactly(true, true, false);
        assertThat(sent.get(1).headers().getFirst("webhook-signature"))
                .isEqualTo(
                        new Webhook(settings()).signature(id, time, sent.get(1).body()));
    }

    @Test
    @Tag("slow")
    void aConfiguredServicePostsByItselfAndKeepsTheUrlOutOfItsLog() {
        String keyed = KeyedService.newEntity("told");
        String path = "/subscriptions/" + keyed + "/reader";
        KeyedService.as(KeyedService.ADMIN).put(path).expect(201);
        KeyedService.SOURCE.execute("DROP TABLE " + keyed);
        KeyedService.WEBHOOK.answerWith(500);
        try {
            KeyedService.as(KeyedService.ADMIN).post(path + "/runs").expect(422);

            await().until(() -> !KeyedService.WEBHOOK.about(keyed).isEmpty()
                    && KeyedService.log().contains("HTTP 500"));
        } finally {
            KeyedService.WEBHOOK.answerWith(200);
        }
        assertThat(KeyedService.log()).doesNotContain("hook-token");
    }

    /** Takes one round, and gives the types of all deliveries so far. */
    private List<String> told() {
        notifier(Duration.ZERO).detect();
        notifier(Duration.ZERO).deliver();
        return receiver.about(entity).stream()
                .map(delivery -> delivery.json().path("event").asString())
                .toList();
    }

    private Notifier notifier(Duration later) {
        return new Notifier(settings(), healthQueries, outbox, replications, Clock.offset(Clock.systemUTC(), later));
    }

    private NotifySettings settings() {
        return new NotifySettings(receiver.url(), "a signing key");
    }

    private void read() {
        api.post(subscription + "/delta?ack=auto").expect(200);
    }

    private void hideTable() {
        db.execute("ALTER TABLE " + entity + " RENAME TO away_" + entity);
    }

    private void restoreTable() {
        db.execute("ALTER TABLE away_" + entity + " RENAME TO " + entity);
    }
}
