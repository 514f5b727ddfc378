package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.capture.CaptureMaintenance;
import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.ReaderCopy;
import dev.tidemark.capture.RunType;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.scheduling.CaptureUpkeep;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Source;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

/** Privileges, installing, pruning and removing. */
class MysqlTriggerDbaIT extends MysqlTestBase {

    @Autowired
    private CaptureUpkeep upkeep;

    @Autowired
    private Captures captures;

    @Autowired
    private Subscriptions subscriptions;

    @Test
    void theListedGrantsAreEnough() throws SQLException {
        sql(TABLE);
        TestMysql user = mysql.newUser("USAGE");
        sql("GRANT SELECT ON $t TO " + user.user());
        String limited = connection(user.settings());
        assertThat(warnings(put(limited, TRIGGERS_ALONE).expect(201).json()))
                .anyMatch(warning -> warning.contains("cannot be installed yet"));
        Replica replica = new Replica(api, name, "reader", "id");
        assertThat(api.post(replica.path() + "/delta").code()).isEqualTo("MISSING_PRIVILEGE");

        List<JsonNode> missing = missingPrivileges();
        assertThat(missing)
                .extracting(privilege -> privilege.get("privilege").asString())
                .contains("SELECT, TRIGGER", "PROCESS");
        missing.forEach(privilege -> sql(privilege.get("grant").asString()));

        assertThat(missingPrivileges()).isEmpty();
        assertThat(sync(replica)).containsExactly("U1", "U2", "U3");
        sql("DELETE FROM $t WHERE id = 1");
        assertThat(warnings(run(replica, "DELTA"))).isEmpty();
        assertCopy(replica, "$t");
        String log = logName();
        api.delete(replica.path()).expect(200);
        patiently().until(() -> installed(log).isEmpty());
    }

    @Test
    void aContinuousScheduleIsToldOfChangesUntilTheyAreRead() {
        sql(TABLE);
        Replica replica = follow(TRIGGERS_ALONE);
        Replica other = loaded("other");
        BooleanSupplier changed = () -> {
            Subscription subscription = subscriptions.get(new SubscriptionId(name, "reader"));
            CapturedSubscription captured = subscriptions.captured(subscription);
            return captures.of(captured.entity())
                    .hasChanges(captured, subscription.positions().current());
        };
        assertThat(changed.getAsBoolean()).isFalse();

        sql("DELETE FROM $t WHERE id = 1");
        assertThat(changed.getAsBoolean()).isTrue();
        other.sync();
        assertThat(changed.getAsBoolean())
                .as("once another reader has numbered the change")
                .isTrue();

        replica.sync();
        assertThat(changed.getAsBoolean()).isFalse();
    }

    @Test
    void aDbaInstallsAndRemovesByScript() throws SQLException {
        sql(TABLE);
        TestMysql user = mysql.newUser("USAGE");
        sql("GRANT SELECT ON $t TO " + user.user());
        put(connection(user.settings().installing(ConnectionSettings.Install.MANUAL)), TRIGGERS_ALONE)
                .expect(201);
        Replica replica = preparing("capture-script");

        String script = api.get("/entities/" + name + "/capture-script").body();
        mysql.runScript(script);

        assertThat(missingPrivileges()).isEmpty();
        assertThat(sync(replica)).containsExactly("U1", "U2", "U3");
        sql("UPDATE $t SET id = 4 WHERE id = 1");
        mysql.runScript(script);
        assertThat(sync(replica)).containsExactly("D1", "U4");

        // An online schema change leaves the triggers, and their names, on the old table.
        sql(
                "CREATE TABLE $t_new LIKE $t",
                "INSERT INTO $t_new VALUES (8, 'h')",
                "RENAME TABLE $t TO $t_old, $t_new TO $t");
        patiently()
                .until(() -> api.post(replica.path() + "/delta?prepareTimeout=1s")
                        .detail()
                        .contains("capture-script"));
        mysql.runScript(api.get("/entities/" + name + "/capture-script").body());
        assertHeals(replica, "is gone or was made", "$t");
        String log = logName();
        api.delete(replica.path()).expect(200);
        assertThat(installed(log)).hasSize(4);
        sql("DELETE FROM $t");
        captures.sweep(sources.get(asRoot), List.of());
        assertThat(mysql.strings("SELECT k1 FROM tidemark_log_" + log + " WHERE id > 0"))
                .isEmpty();
        mysql.runScript(
                api.get("/entities/" + name + "/capture-script?action=remove").body());
        assertThat(installed(log)).isEmpty();
    }

    @Test
    void aWriterNeedsNothingButItsOwnPrivilegeAndCannotTouchTheLog() throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGERS_ALONE);
        TestMysql writer = mysql.newUser("USAGE");
        sql("GRANT INSERT ON $t TO " + writer.user());

        writer.execute(
                "SET sql_mode = 'ANSI,TRADITIONAL', time_zone = '-08:00'", named("INSERT INTO $t VALUES (4, 'd')"));

        assertThat(sync(replica)).containsExactly("U4");
        String emptying = "DELETE FROM tidemark_log_" + logName();
        assertThatThrownBy(() -> writer.execute(emptying)).hasMessageContaining("denied");
    }

    @Test
    void installingWaitsForALongTransactionAndLetsOtherWritersPass() throws SQLException {
        sql(TABLE);
        put(asRoot, TRIGGERS_ALONE).expect(201);
        Replica replica;
        try (Connection open = mysql.begin(named("INSERT INTO $t VALUES (4, 'd')"))) {
            replica = preparing("open transactions");
            // Shorter than our sessions' own timeout, which a writer would sit out behind a waiting CREATE
            // TRIGGERS_ALONE.
            sql("SET lock_wait_timeout = 20", "INSERT INTO $t VALUES (5, 'e')");
            open.commit();
        }

        assertThat(sync(replica)).containsExactly("U1", "U2", "U3", "U4", "U5");
    }

    @Test
    void prunesWhatAllHaveReadAndRemovesAllWithTheLastSubscriber() throws SQLException {
        sql(TABLE);
        put(asRoot, TRIGGERS_ALONE).expect(201);
        Replica fast = forgetful("fast");
        Replica slow = forgetful("slow");
        String log = logName();
        String logged = "SELECT k1 FROM tidemark_log_" + log + " WHERE id > 0";
        assertThat(api.items("/subscriptions?scope=all").toString()).contains("slow");

        try (Connection open = mysql.begin(named("DELETE FROM $t WHERE id = 3"))) {
            sql("DELETE FROM $t WHERE id = 1");
            assertThat(sync(fast)).containsExactly("D1");
            maintain("fast", "slow");
            assertThat(mysql.strings(logged)).containsExactly("1");
            assertThat(sync(slow)).containsExactly("D1");
            maintain("fast", "slow");
            assertThat(mysql.strings(logged)).isEmpty();
            open.commit();
        }
        api.post(fast.path() + "/runs", "{\"type\":\"REPEAT\"}").expect(410);

        api.delete(fast.path()).expect(200);
        assertThat(sync(slow)).containsExactly("D3");
        api.delete(slow.path()).expect(200);
        patiently().until(() -> installed(log).isEmpty());
    }

    @Test
    void aSubscriberOverTheLimitHealsAndTheOthersGoOn() throws SQLException {
        sql(TABLE);
        Replica reader = follow(TRIGGERS_ALONE);
        // Stands for a subscriber of another installation, with a limit of its own.
        String idle = "FROM tidemark_hold WHERE log = '" + logName() + "'";
        sql("INSERT INTO tidemark_hold SELECT log, 'other', entity, subscriber, 'other', UUID(), keep_after, seen, 2,"
                + " FALSE, created_at " + idle);

        sql("UPDATE $t SET v = 'x'");
        maintain("reader");

        assertThat(mysql.strings("SELECT installation " + idle + " AND over_limit"))
                .containsExactly("other");
        assertThat(sync(reader)).containsExactly("U1", "U2", "U3");
        sql("UPDATE tidemark_hold SET over_limit = TRUE WHERE entity = '$t'");
        assertHeals(reader, "log-limit", "$t");
    }

    @Test
    void aSubscriberThatTurnsToFullRunsGivesUpItsTriggers() throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGERS_ALONE);
        String log = logName();

        api.put(replica.path() + "?reinit=true", "{\"initMode\":\"FULL_EACH_RUN\"}")
                .expect(200);

        patiently().until(() -> replica.sync().size() == 3 && installed(log).isEmpty());
    }

    @Test
    void aLostPrivilegeIsAnErrorThatPassesWhenItIsBack() throws SQLException {
        sql(TABLE);
        // Its subscriber makes the triggers, which under a binary log takes SUPER.
        follow(TRIGGERS_ALONE);
        String log = logName();
        String table = name;
        chooseName();

        TestMysql user = mysql.newUser("SELECT");
        for (String ours : List.of("tidemark_hold", "tidemark_log_" + log)) {
            sql("GRANT INSERT, UPDATE, DELETE ON " + ours + " TO " + user.user());
        }
        sql("GRANT TRIGGER ON " + table + " TO " + user.user());
        Replica replica = follow(connection(user.settings()), TRIGGERS_ALONE.replace("$t", table));

        sql("REVOKE TRIGGER ON " + table + " FROM " + user.user(), "DELETE FROM " + table + " WHERE id = 1");
        assertThat(api.post(replica.path() + "/delta")
                        .expect(422, "MISSING_PRIVILEGE")
                        .detail())
                .contains("TRIGGER ON");
        sql("GRANT TRIGGER ON " + table + " TO " + user.user());

        assertThat(sync(replica)).containsExactly("D1");
    }

    @Test
    void namesTheWayOutWhereThereIsNoSuper() throws SQLException {
        assumeTrue(mysql.strings("SELECT @@log_bin AND NOT @@log_bin_trust_function_creators")
                .contains("1"));
        sql(TABLE);

        Response defined =
                put(connection(mysql.newUser("ALL").settings()), TRIGGERS_ALONE).expect(201);

        assertThat(warnings(defined.json())).anyMatch(warning -> warning.contains("log_bin_trust_function_creators"));
        assertThat(api.post("/subscriptions/" + name + "/reader/delta")
                        .expect(422, "MISSING_PRIVILEGE")
                        .detail())
                .contains("log_bin_trust_function_creators", "RDS");
    }

    @Test
    void aStateDatabaseThatWentBackByOneRunHeals() throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGERS_ALONE);
        String backup = STATE.string("SELECT pointer_state FROM subscription WHERE entity = ?", name);
        sql("DELETE FROM $t WHERE id = 1");
        replica.sync();
        maintain("reader");

        STATE.execute("UPDATE subscription SET pointer_state = ? WHERE entity = ?", backup, name);

        assertHeals(replica, "state database", "$t");
    }

    @Test
    void aPredecessorKeepsItsLogUntilItHasBeenSilentForLong() throws SQLException {
        sql(TABLE);
        Source source = sources.get(asRoot);
        CapturedEntity entity = new CapturedEntity(
                "predecessor1",
                name,
                source,
                new Origin.Table(mysql.name() + "." + name),
                List.of("id"),
                new Delta.Trigger(null, List.of(), false));
        CapturedSubscription theirs = new CapturedSubscription(1, "theirs", "reader", entity, List.of(), List.of());
        CaptureRequest init = new CaptureRequest(
                1, RunType.INIT, null, null, true, List.of(), null, null, false, ReaderCopy.PLAIN, () -> {});
        Plan load = (Plan) captures.of(entity).plan(theirs, init, null);
        String log = logName();
        String silence = "UPDATE tidemark_hold SET created_at = created_at - INTERVAL 8 DAY WHERE entity = '$t'";
        sql("DELETE FROM $t WHERE id = 1", silence);
        put(asRoot, TRIGGERS_ALONE).expect(201);

        captures.sweep(source, List.of());
        captures.maintenanceOf(entity).maintain(theirs, new CaptureMaintenance.Positions(load.next(), load.next()));
        captures.sweep(source, List.of("predecessor1"));
        mysql.runScript(
                api.get("/entities/" + name + "/capture-script?action=remove").body());
        assertThat(installed(log)).hasSize(4);
        assertThat(mysql.strings("SELECT k1 FROM tidemark_log_" + log + " WHERE id > 0"))
                .containsExactly("1");

        sql(silence);
        captures.sweep(source, List.of("predecessor1"));
        assertThat(installed(log)).isEmpty();
    }

    private Replica preparing(String obstacle) {
        Replica replica = new Replica(api, name, "reader", "id");
        api.put(replica.path(), "{}").expect(201);
        api.header("Prefer", "wait=0").post(replica.path() + "/runs").expect(202);
        patiently().until(() -> api.get(replica.path() + "/runs/1").body().contains(obstacle));
        assertThat(api.get(replica.path() + "/runs/1").text("/status")).isEqualTo("PREPARING");
        return replica;
    }

    private Replica forgetful(String subscriber) {
        api.put("/subscriptions/" + name + "/" + subscriber, "{\"retention\":\"0s\"}")
                .expect(201);
        return loaded(subscriber);
    }

    private void maintain(String... subscribers) {
        for (String subscriber : subscribers) {
            upkeep.maintain(new SubscriptionId(name, subscriber));
        }
    }

    private List<JsonNode> missingPrivileges() {
        return api.items("/entities/" + name + "/authorization").stream()
                .filter(privilege -> !privilege.get("held").asBoolean())
                .toList();
    }

    private List<String> installed(String log) throws SQLException {
        return mysql.strings("""
                SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME LIKE '%%%1$s'
                UNION ALL SELECT TRIGGER_NAME FROM information_schema.TRIGGERS
                WHERE TRIGGER_SCHEMA = DATABASE() AND TRIGGER_NAME LIKE '%%%1$s%%'""".formatted(log));
    }

    private static ConditionFactory patiently() {
        return await().pollInterval(Duration.ofMillis(20)).atMost(Duration.ofMinutes(1));
    }
}
