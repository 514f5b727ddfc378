package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.contract.LateWriters;
import dev.tidemark.contract.LateWriters.Outcome;
import dev.tidemark.contract.TestSource;
import dev.tidemark.support.Replica;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** No row is lost to a late commit, or the run says that it may be. */
class MysqlPointersIT extends MysqlTestBase {
    private static final String STAMPED = "CREATE TABLE $t (id bigint AUTO_INCREMENT PRIMARY KEY,"
            + " changed timestamp(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6))";
    private static final String INSERT = "INSERT INTO $t () VALUES ()";
    private static final String BY_ID = "'table':'$t','delta':{'method':'NUMERIC','field':'id','reconcile':false}";

    @Test
    @Tag("slow")
    void eightLateWritersLoseRowsOnlyToAPointerWithoutTheGuard() throws Exception {
        String table = name;
        LateWriters writers = new LateWriters(mysql, table);
        TestMysql user = mysql.newUser("SELECT");
        sql("GRANT PROCESS ON *.* TO " + user.user());
        String watcher = connection(user.settings());
        List<Replica> replicas = new ArrayList<>(List.of(follow(TRIGGER)));
        for (String delta : List.of(
                "'NUMERIC','field':'id'", "'TIMESTAMP','field':'created_at'", "'NUMERIC','field':'id','guard':false")) {
            chooseName();
            replicas.add(follow(watcher, "'table':'" + table + "','delta':{'type':'ADDITIVE','method':" + delta + "}"));
        }

        List<Outcome> outcomes = writers.race(replicas);

        assertThat(outcomes.subList(0, 3)).containsOnly(new Outcome(0, 0));
        assertThat(outcomes.get(3).lost()).isPositive();
        // The trigger's upkeep writes, which the guard of a later test would have to wait for.
        api.delete(replicas.get(0).path()).expect(200);
    }

    @Test
    void saysWhoHoldsThePointer() throws SQLException {
        sql(STAMPED);
        Replica replica = follow(BY_ID);
        try (Connection late = mysql.begin(named(INSERT))) {
            sql(INSERT);
            JsonNode held = run(replica, "DELTA");
            assertThat(held.get("guard").asString()).isEqualTo("HELD");
            assertThat(held.get("heldBy").asString())
                    .contains(
                            "connection "
                                    + MysqlSql.strings(late, "SELECT CONNECTION_ID()")
                                            .get(0),
                            "root");
            late.commit();
        }
        assertThat(run(replica, "DELTA").get("guard").asString()).isEqualTo("CLEAR");
        assertCopy(replica, "$t");
    }

    /** It has its time from the start, but its transaction shows nothing, then a stand-in id, and only then its own. */
    @Test
    void waitsForAStatementThatWaitsThenReadsThenWrites() throws Exception {
        sql(STAMPED, "CREATE TABLE $t_from (id int PRIMARY KEY)", "INSERT INTO $t_from VALUES (1), (2)");
        Replica replica = follow("'table':'$t','delta':{'method':'TIMESTAMP','field':'changed','reconcile':false}");
        try (Connection gates = mysql.begin(named("DO GET_LOCK('$t2', 0)"));
                Connection late = mysql.begin("DO 0")) {
            TestSource.execute(gates, named("LOCK TABLES $t_from WRITE"));
            FutureTask<Void> writing = new FutureTask<>(() -> {
                TestSource.execute(
                        late,
                        named(
                                "INSERT INTO $t (id) SELECT id FROM $t_from WHERE GET_LOCK(CONCAT('$t', id), 120) AND id + 0 = 2"));
                return null;
            });
            new Thread(writing).start();
            awaitState("Waiting for table metadata lock");
            assertThat(sync(replica)).isEmpty();
            TestSource.execute(gates, "UNLOCK TABLES");
            awaitState("User lock");
            assertThat(sync(replica)).isEmpty();
            TestSource.execute(gates, named("DO RELEASE_LOCK('$t2')"));
            writing.get();
            assertThat(sync(replica)).isEmpty();
            late.commit();
        }
        assertThat(sync(replica)).containsExactly("U2");
    }

    @Test
    void waitsForAPreparedTransactionWhoseClientHasGone() {
        sql(STAMPED);
        Replica replica = follow(BY_ID);
        sql("XA START '$t'", INSERT, "XA END '$t'", "XA PREPARE '$t'");
        try {
            sql(INSERT);
            assertThat(sync(replica)).containsExactly("U2");
        } finally {
            // The server may not have seen the client go yet.
            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(() -> sql("XA COMMIT '$t'"));
        }
        assertThat(sync(replica)).containsExactly("U1", "U2");
    }

    @Test
    void isOffAndSaysSoUntilThePrivilegeIsGranted() {
        sql(STAMPED, INSERT);
        String limited = connection(mysql.newUser("SELECT").settings());
        assertThat(warnings(put(limited, BY_ID).expect(201).json()))
                .anyMatch(warning -> warning.contains("guard is OFF") && warning.contains("GRANT PROCESS"));
        Replica replica = loaded("reader");
        JsonNode off = run(replica, "DELTA");
        assertThat(off.get("guard").asString()).isEqualTo("OFF");
        assertThat(warnings(off)).singleElement().asString().contains("GRANT PROCESS");

        api.items("/entities/" + name + "/authorization").stream()
                .filter(privilege -> !privilege.get("held").asBoolean())
                .forEach(privilege -> sql(privilege.get("grant").asString()));

        assertThat(run(replica, "DELTA").get("guard").asString()).isEqualTo("CLEAR");
    }

    @Test
    void readsAZonelessColumnInTheServersZone() {
        sql("CREATE TABLE $t (id int PRIMARY KEY, changed datetime)");
        Replica replica = follow("'table':'$t','delta':{'method':'TIMESTAMP','field':'changed','reconcile':false}");

        sql("SET time_zone = @@global.time_zone", "INSERT INTO $t VALUES (1, NOW()), (2, NOW() + INTERVAL 1 HOUR)");

        assertThat(sync(replica)).containsExactly("U1");
    }

    @Test
    void keepsEveryDigitOfEachRange() {
        sql(
                "CREATE TABLE $t (id bigint unsigned PRIMARY KEY, book char(2))",
                "INSERT INTO $t VALUES (1001, 'a'), (18446744073709551613, 'b')");
        Replica replica = follow(
                "'table':'$t','delta':{'method':'NUMERIC','field':'id','rangeBy':'book','reconcile':false,'guard':false}");

        sql("INSERT INTO $t VALUES (1002, 'a'), (18446744073709551614, 'b'), (5, NULL)");

        assertThat(sync(replica)).containsExactly("U5", "U1002", "U18446744073709551614");
        assertThat(sync(replica)).isEmpty();
    }

    @Test
    void theComparisonBringsWhatThePointerCannotSee() throws SQLException {
        sql(TABLE);
        Replica replica = follow("'table':'$t','delta':{'method':'NUMERIC','field':'id','guard':false}");
        sql(
                "DELETE FROM $t WHERE id = 1",
                "UPDATE $t SET v = 'B' WHERE id = 2",
                "INSERT INTO $t VALUES (0, 'x'), (4, 'y')");

        JsonNode run = run(replica, "DELTA");

        assertThat(run.get("rows").asInt()).isEqualTo(4);
        assertThat(run.get("deletes").asInt()).isEqualTo(1);
        assertCopy(replica, "$t");
        assertThat(run(replica, "RECONCILE").get("rows").asInt()).isZero();
    }

    @Test
    void aCounterThatStartsAgainHeals() throws SQLException {
        sql(STAMPED, INSERT, INSERT, INSERT);
        Replica replica = follow(BY_ID);
        sql("TRUNCATE $t", INSERT);

        assertThat(run(replica, "DELTA").get("healed").asString()).contains("has started again");
        assertCopy(replica, "$t");
    }

    private void awaitState(String state) {
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(1))
                .until(() -> mysql.strings("SELECT STATE FROM information_schema.PROCESSLIST WHERE DB = DATABASE()")
                        .contains(state));
    }
}
