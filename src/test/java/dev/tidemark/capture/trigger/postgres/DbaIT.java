package dev.tidemark.capture.trigger.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.capture.CaptureMaintenance;
import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.ReaderCopy;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.postgres.BaseColumn;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.trigger.postgres.schema.CaptureDdl;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Source;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

/** Installing and removing, as a DBA sees it. Each test has a database that nothing else has touched. */
class DbaIT extends TriggerTestBase {

    private static final String LEFT_BEHIND = """
            SELECT tgname FROM pg_trigger WHERE NOT tgisinternal
            UNION ALL SELECT nspname FROM pg_namespace WHERE nspname LIKE 'tidemark%'""";

    private static final CaptureRequest INIT = new CaptureRequest(
            1, RunType.INIT, null, null, true, List.of(), null, null, false, ReaderCopy.PLAIN, () -> {});

    @Autowired
    private PostgresTriggerCapture capture;

    @BeforeEach
    void useAFreshDatabase() {
        db = newDatabase();
        connection = connection(db);
        db.execute("CREATE SCHEMA " + name);
    }

    @Test
    void entitiesShareALogWhichGoesWithItsLastSubscriber() {
        Replica first = follow(PARTITIONED);
        put(name + "b", connection, ON_TABLE).expect(201);
        Replica second = new Replica(api, name + "b", "reader", "id");
        second.sync();

        api.delete(first.path()).expect(200);
        sql("DELETE FROM $.t WHERE id = 1");
        assertThat(loggedRows()).isOne();
        assertThat(sync(second)).containsExactly("D1");

        api.delete(second.path()).expect(200);
        assertThat(db.strings(LEFT_BEHIND)).isEmpty();
    }

    @Test
    void anotherInstallationIsListedAndKeepsTheLog() {
        Replica ours = follow(TABLE);
        CapturedSubscription theirs = subscriptionElsewhere();
        assertThat(capture.plan(theirs, INIT, null)).isInstanceOf(Plan.class);

        assertThat(api.items("/subscriptions?scope=all"))
                .filteredOn(listed -> !listed.path("ours").asBoolean(true))
                .map(listed -> listed.path("subscriptionName").asString())
                .containsExactly(theirs.name());
        assertThat(db.strings("SELECT subscription FROM tidemark_capture.hold"))
                .contains(api.get(ours.path()).text("/subscriptionName"));

        sql("DELETE FROM $.t WHERE id = 1");
        api.delete(ours.path()).expect(200);
        assertThat(loggedRows()).isOne();

        capture.release(theirs);
        assertThat(db.strings(LEFT_BEHIND)).isEmpty();
    }

    @Test
    void aPredecessorKeepsItsLogUntilItHasBeenSilentForLong() {
        sql(TABLE);
        CapturedSubscription theirs = subscriptionElsewhere();
        Plan load = (Plan) capture.plan(theirs, INIT, null);
        Source source = sources.get(connection);
        List<String> predecessors = List.of(theirs.entity().installation());
        String silence = "UPDATE tidemark_capture.hold SET created_at = now() - interval '8 days'";
        sql("DELETE FROM $.t WHERE id = 1; " + silence);

        capture.sweep(source, List.of("somebodyelse"));
        capture.maintain(theirs, new CaptureMaintenance.Positions(load.next(), load.next()));
        capture.sweep(source, predecessors);
        assertThat(loggedRows()).isOne();

        sql(silence);
        capture.sweep(source, predecessors);
        assertThat(db.strings(LEFT_BEHIND)).isEmpty();
    }

    @Test
    void theLogOfAnySilentInstallationIsKeptToItsLimit() {
        sql(TABLE);
        capture.plan(subscriptionElsewhere(), INIT, null);
        sql(
                "UPDATE $.t SET v = 'x'; UPDATE tidemark_capture.hold SET log_limit = 2, created_at = now() - interval '1 hour'");

        capture.sweep(sources.get(connection), List.of());

        assertThat(loggedRows()).isZero();
    }

    @Test
    void aFirstSubscriberMayComeWhileTheLastOneGoes() {
        Replica leaving = follow(TABLE);

        for (int round = 0; round < 4; round++) {
            String path = leaving.path();
            CompletableFuture<Response> drop = CompletableFuture.supplyAsync(() -> api.delete(path));
            Replica coming = loaded("reader" + round);
            drop.join().expect(200);

            sql("UPDATE $.t SET v = v || '.' WHERE id = 1");
            assertThat(sync(coming)).containsExactly("U1");
            leaving = coming;
        }
    }

    @Test
    void namesATransactionThatLocksEvenReadersOut() throws SQLException {
        sql(TABLE);
        define(ON_TABLE);
        Replica replica = new Replica(api, name, "reader", "id");
        api.put(replica.path(), "{}").expect(201);

        try (Connection blocker = db.begin(here("SET application_name = 'migration'; LOCK $.t"))) {
            api.header("Prefer", "wait=0").post(replica.path() + "/runs").expect(202);
            await().untilAsserted(() ->
                    assertThat(api.get(replica.path() + "/runs/1").body()).contains("PREPARING", "migration"));
            blocker.commit();
        }

        assertThat(sync(replica)).hasSize(3);
    }

    @Test
    void waitsForALongTransactionWithoutQueueingWritersBehindIt() throws SQLException {
        sql(TABLE);
        define(ON_TABLE);
        Replica replica = new Replica(api, name, "reader", "id");
        api.put(replica.path(), "{}").expect(201);

        try (Connection blocker =
                db.begin(here("SET application_name = 'month-end'; INSERT INTO $.t VALUES (4, 'd')"))) {
            api.header("Prefer", "wait=0").post(replica.path() + "/runs").expect(202);
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(
                            () -> assertThat(api.get(replica.path() + "/runs/1").body())
                                    .contains("PREPARING", "month-end", here("$.t")));

            sql("SET lock_timeout = '1ms'; INSERT INTO $.t VALUES (5, 'e')");
            assertThat(api.post(replica.path() + "/delta?prepareTimeout=1s")
                            .expect(503, "PREPARE_TIMEOUT")
                            .detail())
                    .contains("month-end");
            blocker.commit();
        }

        assertThat(sync(replica)).containsExactly("U1", "U2", "U3", "U4", "U5");
    }

    @Test
    void anInstanceThatStallsBeforeItsCommitLetsTheWritersGoOn() throws SQLException {
        sql(TABLE);

        try (Connection stalled = db.connect()) {
            PostgresChangeLog log =
                    PostgresChangeLog.of(here("$.t"), List.of("id"), BaseColumn.of(stalled, here("$.t")));
            Statements.execute(
                    stalled, "BEGIN;" + CaptureDdl.LOCK + CaptureDdl.install(log, false, 1, Duration.ofMinutes(1)));

            sql("SET lock_timeout = '30s'; INSERT INTO $.t VALUES (4, 'd')");
        }

        assertThat(db.strings(LEFT_BEHIND)).isEmpty();
    }

    @Test
    void aSwitchToFullLoadsGivesUpTheLog() {
        Replica replica = follow(TABLE);

        api.put(replica.path() + "?reinit=true", "{\"initMode\":\"FULL_EACH_RUN\"}")
                .expect(200);

        assertThat(sync(replica)).containsExactly("U1", "U2", "U3");
        assertThat(db.strings(LEFT_BEHIND)).noneMatch(left -> left.startsWith("tidemark_row"));

        api.put(replica.path(), "{}").expect(200);
        replica.sync();
        api.post(replica.path() + "/runs", "{\"type\":\"FULL\"}").expect(201);
        replica.sync();
        sql("DELETE FROM $.t WHERE id = 1");
        assertThat(sync(replica)).containsExactly("D1");
    }

    @Test
    void staysDroppingWhileAReaderHoldsTheTable() throws SQLException {
        Replica replica = follow(TABLE);

        try (Connection reader = db.begin(here("SET application_name = 'report'; TABLE $.t"))) {
            api.delete(replica.path()).expect(200);
            assertThat(api.get(replica.path()).body()).contains("DROPPING", "application report");
            reader.commit();
        }

        api.delete(replica.path()).expect(200);
        api.get(replica.path()).expect(404);
        assertThat(db.strings(LEFT_BEHIND)).isEmpty();
    }

    @Test
    void worksWithNoMoreThanTheListedPrivilegesAlsoBesideAnotherRole() {
        TestDatabase owner = db.newRole();
        sql("ALTER SCHEMA " + name + " OWNER TO " + owner.user());
        owner.execute(here(PARTITIONED));
        List<Replica> replicas = new ArrayList<>();
        for (String entity : List.of(name + "a", name + "b")) {
            TestDatabase role = reader("$.t");
            assertThat(put(entity, connection(role), ON_TABLE).expect(201).body())
                    .contains("lacks privileges");
            Replica replica = new Replica(api, entity, "reader", "id");
            assertThat(api.post(replica.path() + "/delta")
                            .expect(422, "MISSING_PRIVILEGE")
                            .detail())
                    .contains("GRANT " + owner.user() + " TO " + role.user());
            grantWhatIsListed(entity);
            replica.sync();
            replicas.add(replica);
        }

        owner.execute(here(
                "TRUNCATE $.low; CREATE TABLE $.more PARTITION OF $.t DEFAULT; INSERT INTO $.t VALUES (500, 'x')"));

        for (Replica replica : replicas) {
            assertThat(sync(replica)).containsExactly("D1", "D2", "U500");
            api.delete(replica.path()).expect(200);
        }
        // The last subscriber's role may not drop what the first installed.
        sources.all().forEach(source -> {
            if (source.settings().url().equals(db.url())) {
                capture.sweep(source, List.of());
            }
        });
        assertThat(db.strings(LEFT_BEHIND)).isEmpty();
    }

    @Test
    void aRoleWithoutDdlRightsWorksOnceItsDbaHasRunTheScript() {
        sql(PARTITIONED);
        String manual = connection(reader("$.t").settings().installing(ConnectionSettings.Install.MANUAL));
        put(name, manual, ON_TABLE).expect(201);
        Replica replica = new Replica(api, name, "reader", "id");
        await().untilAsserted(() -> assertThat(api.post(replica.path() + "/delta?prepareTimeout=1s")
                        .expect(503, "PREPARE_TIMEOUT")
                        .detail())
                .contains("capture-script"));
        assertThat(db.strings(LEFT_BEHIND)).isEmpty();

        runScript("");
        assertThat(sync(replica)).containsExactly("U1", "U2", "U101");
        assertThat(privileges(name)).allMatch(privilege -> privilege.get("held").asBoolean());

        sql(
                "TRUNCATE $.high; CREATE TABLE $.more (LIKE $.t); INSERT INTO $.more VALUES (500, 'x'); ALTER TABLE $.t ATTACH PARTITION $.more DEFAULT");
        assertThat(sync(replica)).containsExactly("D101", "U500");

        runScript("");
        sql("TRUNCATE $.more");
        assertHeals(replica, "may have been truncated");

        sql("ALTER TABLE $.t DISABLE TRIGGER USER; UPDATE $.t SET v = 'unseen'");
        await().untilAsserted(() -> assertThat(api.post(replica.path() + "/delta?prepareTimeout=1s")
                        .expect(503, "PREPARE_TIMEOUT")
                        .detail())
                .contains("capture-script"));
        runScript("");
        assertHeals(replica, "disabled");
        runScript("");
        sql("DELETE FROM $.t WHERE id = 1");
        assertThat(sync(replica)).containsExactly("D1");

        api.delete(replica.path()).expect(200);
        sql("DELETE FROM $.t");
        assertThat(loggedRows()).isOne();
        capture.sweep(sources.get(manual), List.of());
        assertThat(loggedRows()).isZero();

        runScript("?action=remove");
        runScript("?action=remove");
        assertThat(db.strings(LEFT_BEHIND)).isEmpty();
    }

    @Test
    void theListedPrivilegesSufficeForAJoin() {
        sql(JoinsIT.SHOP);
        put(name, connection(reader("$.overview")), JoinsIT.ON_VIEW).expect(201);

        grantWhatIsListed(name);
        Replica replica = loaded("reader");
        sql("TRUNCATE $.countries");

        assertCopy(replica, "$.overview");
        assertThat(privileges(name))
                .map(privilege -> privilege.get("grant").asString())
                .noneMatch(grant -> grant.startsWith("GRANT postgres"));
    }

    @Test
    void theRemoveScriptSparesALogThatAnotherEntityHolds() {
        Replica ours = follow(TABLE);
        put(name + "b", connection, ON_TABLE).expect(201);
        Replica other = new Replica(api, name + "b", "reader", "id");
        other.sync();

        runScript("?action=remove");
        sql("DELETE FROM $.t WHERE id = 1");

        assertHeals(ours, "hold");
        assertThat(sync(other)).containsExactly("D1");
    }

    /** A role that may read this, and do nothing else. */
    private TestDatabase reader(String relation) {
        TestDatabase role = db.newRole();
        sql("GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT ON %s TO %2$s".formatted(name, role.user(), relation));
        return role;
    }

    private void grantWhatIsListed(String entity) {
        privileges(entity).stream()
                .filter(privilege -> !privilege.get("held").asBoolean())
                .forEach(privilege -> db.execute(privilege.get("grant").asString()));
        assertThat(privileges(entity))
                .allMatch(privilege -> privilege.get("held").asBoolean());
    }

    private List<JsonNode> privileges(String entity) {
        return api.items("/entities/" + entity + "/authorization");
    }

    private CapturedSubscription subscriptionElsewhere() {
        CapturedEntity entity = new CapturedEntity(
                "elsewhere123",
                "stock",
                sources.get(connection),
                new Origin.Table(here("$.t")),
                List.of("id"),
                new Delta.Trigger(null, List.of(), false));
        return new CapturedSubscription(1, "tidemark_elsewhere123_stock_other", "other", entity, List.of(), List.of());
    }
}
