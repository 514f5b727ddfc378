package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.scheduling.CaptureUpkeep;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.support.Replica;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

/** Privileges, installing, pruning and removing. */
class MysqlTriggerDbaIT extends MysqlTestBase {

    @Autowired
    private CaptureUpkeep upkeep;

    @Test
    void theListedGrantsAreEnough() throws SQLException {
        sql(TABLE);
        TestMysql user = mysql.newUser("USAGE");
        sql("GRANT SELECT ON $t TO " + user.user());
        String limited = connection(user.settings());
        assertThat(warnings(put(limited, TRIGGER).expect(201).json()))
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
    void aDbaInstallsAndRemovesByScript() throws SQLException {
        sql(TABLE);
        TestMysql user = mysql.newUser("USAGE");
        sql("GRANT SELECT ON $t TO " + user.user());
        put(connection(user.settings().installing(ConnectionSettings.Install.MANUAL)), TRIGGER)
                .expect(201);
        Replica replica = preparing("capture-script");

        String script = api.get("/entities/" + name + "/capture-script").body();
        mysql.runScript(script);

        assertThat(missingPrivileges()).isEmpty();
        assertThat(sync(replica)).containsExactly("U1", "U2", "U3");
        sql("UPDATE $t SET id = 4 WHERE id = 1");
        mysql.runScript(script);
        assertThat(sync(replica)).containsExactly("D1", "U4");
        String log = logName();
        api.delete(replica.path()).expect(200);
        assertThat(installed(log)).hasSize(4);
        mysql.runScript(
                api.get("/entities/" + name + "/capture-script?action=remove").body());
        assertThat(installed(log)).isEmpty();
    }

    @Test
    void aWriterNeedsNothingButItsOwnPrivilegeAndCannotTouchTheLog() throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGER);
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
        put(asRoot, TRIGGER).expect(201);
        Replica replica;
        try (Connection open = mysql.begin(named("INSERT INTO $t VALUES (4, 'd')"))) {
            replica = preparing("open transactions");
            // Shorter than our sessions' own timeout, which a writer would sit out behind a waiting CREATE TRIGGER.
            sql("SET lock_wait_timeout = 20", "INSERT INTO $t VALUES (5, 'e')");
            open.commit();
        }

        assertThat(sync(replica)).containsExactly("U1", "U2", "U3", "U4", "U5");
    }

    @Test
    void prunesWhatAllHaveReadAndRemovesAllWithTheLastSubscriber() throws SQLException {
        sql(TABLE);
        put(asRoot, TRIGGER).expect(201);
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
    void aSubscriberOverTheLimitNeedsAReinitAndTheOthersGoOn() throws SQLException {
        sql(TABLE);
        Replica reader = follow(TRIGGER);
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
        assertNeedsReinit(reader, "log-limit");
    }

    @Test
    void aSubscriberThatTurnsToFullRunsGivesUpItsTriggers() throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGER);
        String log = logName();

        api.put(replica.path() + "?reinit=true", "{\"initMode\":\"FULL_EACH_RUN\"}")
                .expect(200);

        patiently().until(() -> replica.sync().size() == 3 && installed(log).isEmpty());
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
