package dev.tidemark.capture.log.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.capture.Captures;
import dev.tidemark.capture.trigger.HealingAssertions;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.support.Replica;
import dev.tidemark.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** What log capture keeps in a source, and that it can hurt neither the server nor its applications. */
@Tag("slow")
class SlotIT extends LogTestBase {
    private static final String PUBLICATIONS = "SELECT pubname FROM pg_publication WHERE pubname LIKE 'tidemark%'";

    @Autowired
    private Captures captures;

    @Test
    void allEntitiesShareOneSlotAndPublicationWhichGoWithTheLastSubscription() {
        Replica first = follow(
                TABLE
                        + "; CREATE TABLE $.u (id int NOT NULL); CREATE UNIQUE INDEX ON $.u (id); ALTER TABLE $.u REPLICA IDENTITY USING INDEX u_id_idx");
        Replica second = loaded("second", ALL);
        put(name + "u", logged, ON_TABLE.replace("$.t", "$.u") + ",\"key\":[\"id\"]")
                .expect(201);
        Replica other = new Replica(api, name + "u", "reader", "id");
        other.sync();
        assertThat(slots()).hasSize(1).isEqualTo(db.strings(PUBLICATIONS));

        api.delete(other.path()).expect(200);
        api.delete(second.path()).expect(200);
        sql("DELETE FROM $.t WHERE id = 1");
        assertThat(sync(first)).containsExactly("D1");
        assertThat(identity("$.u") + identity("$.t")).isEqualTo("if");

        api.delete(first.path()).expect(200);
        assertThat(slots()).isEmpty();
        assertThat(db.strings(PUBLICATIONS + " UNION ALL SELECT evtname FROM pg_event_trigger"))
                .isEmpty();
        assertThat(identity("$.t")).isEqualTo("d");
    }

    @Test
    void theSlotMovesOnBesideAPausedSubscriberAndABusyNeighbour() {
        Replica replica = follow(TABLE);
        api.post(replica.path() + "/pause").expect(200);
        sql("UPDATE $.t SET v = 'new'; CREATE TABLE $.busy AS SELECT generate_series(1, 5000) n");
        sql("INSERT INTO $.busy VALUES (0)");
        String end = db.string("SELECT pg_current_wal_insert_lsn()");

        await().until(() -> db.number(
                        "SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn >= ?::pg_lsn",
                        end)
                == 1);

        assertThat(api.root().get("/actuator/prometheus").body())
                .contains(
                        "tidemark_log_lag_bytes{connection=\"" + logged,
                        "tidemark_log_lag_seconds{connection=\"" + logged);
        assertThat(api.root().get("/").body()).contains("Log of " + logged);
        api.post(replica.path() + "/resume").expect(200);
        assertThat(sync(replica)).containsExactly("U1", "U2", "U3");
    }

    @Test
    void aSubscriberPastTheQuotaHealsAndTheOthersGoOn() {
        Replica eager = follow(TABLE);
        Replica lazy = loaded("lazy", ALL);

        // The tests' quota is 2 MB, and digests hardly compress.
        sql(
                "INSERT INTO $.t SELECT id, (SELECT string_agg(md5(id || '-' || n), '') FROM generate_series(1, 16000) n) FROM generate_series(4, 13) id");

        assertThat(sync(eager)).hasSize(10);
        HealingAssertions.assertLoadsAgain(api, lazy, "tidemark.log.quota");
        assertThat(lazy.size()).isEqualTo(13);
    }

    @Test
    void aSlotOrPublicationThatWasTamperedWithHeals() {
        Replica replica = follow(TABLE);
        String slot = slots().get(0);

        await().ignoreExceptions().until(() -> {
            sql(
                    "SELECT pg_terminate_backend(active_pid, 5000), pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = '"
                            + slot + "'; DELETE FROM $.t WHERE id = 1");
            return true;
        });
        assertLoadsAgain(replica, "slot .* was dropped");

        sql("ALTER PUBLICATION %1$s DROP TABLE $.t; DELETE FROM $.t WHERE id = 2; ALTER PUBLICATION %1$s ADD TABLE $.t"
                .formatted(slot));
        assertLoadsAgain(replica, "taken out of the publication");

        sql("DROP PUBLICATION " + slot + "; UPDATE $.t SET v = 'unseen'");
        assertLoadsAgain(replica, "was dropped");
        sql("INSERT INTO $.t VALUES (7, 'seen')");
        assertThat(sync(replica)).containsExactly("U7");
    }

    @Test
    void writesGoOnWhateverHappensToTheKey() {
        Replica replica = follow("""
            CREATE TABLE $.t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
            CREATE TABLE $.low PARTITION OF $.t FOR VALUES FROM (0) TO (100); INSERT INTO $.t VALUES (1, 'a'), (2, 'b')""");

        assertThat(identity("$.low")).isEqualTo("d");

        sql("""
            ALTER TABLE $.t DROP CONSTRAINT t_pkey; CREATE TABLE $.high PARTITION OF $.t DEFAULT;
            INSERT INTO $.t VALUES (101, 'c'); UPDATE $.t SET v = 'new'; DELETE FROM $.t WHERE id = 2""");
        assertThat(sync(replica)).containsExactly("U1", "D2", "U101");

        sql("ALTER TABLE $.low REPLICA IDENTITY NOTHING; UPDATE $.t SET v = 'newer'");
        assertLoadsAgain(replica, "lost its replica identity");
    }

    @Test
    void aMigrationThatDropsAKeyHoldsUpNoOther() throws SQLException {
        Replica replica = follow("""
            CREATE TABLE $.t (id int NOT NULL, v text) PARTITION BY LIST (id);
            CREATE TABLE $.one PARTITION OF $.t (PRIMARY KEY (id)) FOR VALUES IN (1);
            CREATE TABLE $.two PARTITION OF $.t (PRIMARY KEY (id)) FOR VALUES IN (2);
            INSERT INTO $.t VALUES (1, 'a'), (2, 'b')""", ON_TABLE + ",\"key\":[\"id\"]", "{}");
        assertThat(identity("$.one") + identity("$.two")).isEqualTo("dd");

        try (Connection migration = db.begin(here("ALTER TABLE $.one DROP CONSTRAINT one_pkey"))) {
            sql(
                    "SET LOCAL statement_timeout = '30s'; ALTER TABLE $.two DROP CONSTRAINT two_pkey; UPDATE $.two SET v = 'new'");
            migration.commit();
        }

        assertThat(sync(replica)).containsExactly("U2");
    }

    @Test
    void aKeyThatGoesWithItsTypeLeavesEveryPartitionWritable() {
        Replica replica = follow("""
            CREATE DOMAIN $.part AS int; CREATE TABLE $.t (id int, p $.part, v text, PRIMARY KEY (id, p)) PARTITION BY LIST (id);
            CREATE TABLE $.one PARTITION OF $.t FOR VALUES IN (1); CREATE TABLE $.two PARTITION OF $.t FOR VALUES IN (2);
            INSERT INTO $.t VALUES (1, 1, 'a'), (2, 2, 'b')""", ON_TABLE + ",\"key\":[\"id\"]", "{}");
        assertThat(identity("$.one") + identity("$.two")).isEqualTo("dd");

        sql("DROP DOMAIN $.part CASCADE; UPDATE $.t SET v = 'new'");

        assertThat(sync(replica)).containsExactly("U1", "U2");
        api.delete(replica.path()).expect(200);
        assertThat(identity("$.one") + identity("$.two")).isEqualTo("dd");
    }

    @Test
    void writesGoOnWhenFullIdentityBecomesImpossible() {
        Assumptions.assumeTrue(isAtLeast(18));
        Replica replica = follow(TABLE);
        api.delete(loaded("widening", ALL).path()).expect(200);

        sql("ALTER TABLE $.t ADD twice int GENERATED ALWAYS AS (id * 2) VIRTUAL; UPDATE $.t SET v = 'new'");
        assertLoadsAgain(replica, "taken out of the publication");
        sql("UPDATE $.t SET id = 4 WHERE id = 3");
        assertThat(sync(replica)).containsExactly("D3", "U4");
        assertThat(api.put(replica.path() + "2", ALL).expect(422).detail()).contains("virtual column twice");

        sql("ALTER TABLE $.t DROP CONSTRAINT t_pkey; UPDATE $.t SET v = 'newer'");
        assertThat(api.post(replica.path() + "/delta").expect(422).detail()).contains("Give it a key");
    }

    @Test
    void anotherPublicationWithAColumnListKeepsWorking() {
        Assumptions.assumeTrue(isAtLeast(15));
        Replica replica = follow(TABLE + "; CREATE PUBLICATION " + name + " FOR TABLE $.t (id)");

        sql("UPDATE $.t SET v = 'new' WHERE id = 1");

        assertThat(sync(replica)).containsExactly("U1");
    }

    @Test
    void saysWhatTheServerAndTheRoleLack() {
        sql(TABLE + "; CREATE UNLOGGED TABLE $.u (id int PRIMARY KEY)");
        assertThat(put(name, connection, ON_TABLE).expect(422).detail())
                .contains("ALTER SYSTEM SET max_slot_wal_keep_size", connection + ".unbounded-slot=true");
        assertThat(put(name, logged, ON_TABLE.replace("$.t", "$.u")).expect(422).detail())
                .contains("no ordinary, logged table");
        TestDatabase role = db.newRole();
        sql("GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT ON $.t TO %2$s".formatted(name, role.user()));
        put(name, connection(role.settings().withUnboundedSlot()), ON_TABLE).expect(201);
        Replica replica = new Replica(api, name, "reader", "id");

        assertThat(api.post(replica.path() + "/delta")
                        .expect(422, "MISSING_PRIVILEGE")
                        .detail())
                .contains(role.user() + " REPLICATION")
                .matches(detail -> detail.contains("EVENT TRIGGER") == isAtLeast(18));
        api.items("/entities/" + name + "/authorization").stream()
                .filter(privilege -> !privilege.get("held").asBoolean())
                .forEach(privilege -> db.execute(privilege.get("grant").asString()));
        assertThat(sync(replica)).hasSize(3);

        if (isAtLeast(18)) {
            sql(
                    "SET session_replication_role = replica; ALTER TABLE $.t REPLICA IDENTITY NOTHING; UPDATE $.t SET v = 'new'; RESET ALL");
            assertLoadsAgain(replica, "publication");
        }

        api.delete(replica.path()).expect(200);
        db.execute(
                api.get("/entities/" + name + "/capture-script?action=remove").body());
        assertThat(db.strings("SELECT evtname FROM pg_event_trigger")).isEmpty();
    }

    @Test
    void everyVersionOfAPartitionedTableNeedsTheEventTriggers() {
        TestDatabase role = db.newRole();
        sql(
                "CREATE TABLE $.t (id int PRIMARY KEY) PARTITION BY LIST (id); GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT ON $.t TO %2$s"
                        .formatted(name, role.user()));
        put(name, connection(role.settings().withUnboundedSlot()), ON_TABLE).expect(201);

        assertThat(api.put("/subscriptions/" + name + "/reader", ALL)
                        .expect(422)
                        .detail())
                .contains("needs event triggers", "capture-script");
    }

    @Test
    void withoutEventTriggersTheReaderTakesAnUnwritableTableOut() {
        TestDatabase role = db.newRole();
        sql(TABLE
                + "; GRANT USAGE ON SCHEMA %s TO %s; ALTER TABLE $.t OWNER TO %2$s; ALTER ROLE %2$s REPLICATION; GRANT CREATE ON DATABASE %s TO %2$s"
                        .formatted(name, role.user(), db.name()));
        ConnectionSettings waived = new Binder(new MapConfigurationPropertySource(Map.of(
                        "url",
                        role.url(),
                        "username",
                        role.user(),
                        "password",
                        role.password(),
                        "unbounded-slot",
                        true,
                        "without-event-triggers",
                        true)))
                .bindOrCreate("", ConnectionSettings.class);
        put(name, connection(waived), ON_TABLE).expect(201);
        Replica replica = loaded("reader", "{}");

        sql("ALTER TABLE $.t REPLICA IDENTITY NOTHING");

        await().ignoreExceptions().untilAsserted(() -> sql("UPDATE $.t SET v = 'new'"));
        assertLoadsAgain(replica, "publication");
    }

    @Test
    void aDbaCanInstallAndRemoveItAllForARoleThatOnlyReads() {
        TestDatabase role = db.newRole();
        sql(TABLE
                + "; GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT ON $.t TO %2$s; ALTER ROLE %2$s REPLICATION;"
                        .formatted(name, role.user())
                + "ALTER ROLE " + role.user() + " SET default_transaction_read_only = on");
        put(
                        name,
                        connection(role.settings().withUnboundedSlot().installing(ConnectionSettings.Install.MANUAL)),
                        ON_TABLE)
                .expect(201);
        Replica replica = new Replica(api, name, "reader", "id");
        api.put(replica.path()).expect(201);
        api.header("Prefer", "wait=0").post(replica.path() + "/runs").expect(202);
        await().untilAsserted(() -> assertThat(api.get(replica.path()).body()).contains("capture-script"));
        assertThat(slots()).isEmpty();

        db.execute(api.get("/entities/" + name + "/capture-script").body());
        assertThat(sync(replica)).hasSize(3);
        db.execute(api.get("/entities/" + name + "/capture-script").body());
        sql("DELETE FROM $.t WHERE id = 1");
        assertThat(sync(replica)).containsExactly("D1");

        api.delete(replica.path()).expect(200);
        assertThat(slots()).isEmpty();
        db.execute(
                api.get("/entities/" + name + "/capture-script?action=remove").body());
        assertThat(db.strings(PUBLICATIONS)).isEmpty();
        assertThat(identity("$.t")).isEqualTo("d");
    }

    @Test
    void publishingWaitsForALongWriterAndKeepsNoOtherWaiting() throws SQLException {
        sql(TABLE);
        put(name, logged, ON_TABLE).expect(201);
        Replica replica = new Replica(api, name, "reader", "id");
        api.put(replica.path()).expect(201);
        try (Connection slow = db.begin(here("DELETE FROM $.t WHERE id = 1"))) {
            api.header("Prefer", "wait=0").post(replica.path() + "/runs").expect(202);
            await().untilAsserted(() ->
                    assertThat(api.get(replica.path()).body()).contains("is locked by the transaction of process"));
            sql("SET lock_timeout = '1ms'; UPDATE $.t SET v = 'meanwhile' WHERE id = 2");
            slow.commit();
        }
        assertCopy(replica, "$.t");
    }

    @Test
    void anotherReaderGoesOnWhenTheLeaseRunsOutAndAPredecessorsSlotIsLeftAlone() {
        Replica replica = follow(TABLE, ON_TABLE, ALL);
        String theirs = "tidemark_original0000_shop";
        sql("SELECT pg_create_logical_replication_slot('" + theirs + "', 'pgoutput')");
        try {
            STATE.execute(
                    "UPDATE journal SET holder = gen_random_uuid(), lease_until = now() WHERE connection = ?", logged);
            sql("UPDATE $.t SET v = 'new' WHERE id = 1");
            captures.sweep(sources.get(logged), List.of("original0000"));

            assertThat(sync(replica)).containsExactly("U1");
            assertThat(slots()).hasSize(2).contains(theirs);
        } finally {
            sql("SELECT pg_drop_replication_slot('" + theirs + "')");
        }
    }
}
