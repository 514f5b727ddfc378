package dev.tidemark.capture.pointer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.contract.LateWriters;
import dev.tidemark.contract.LateWriters.Outcome;
import dev.tidemark.contract.TestSource;
import dev.tidemark.source.jdbc.JdbcSource;
import dev.tidemark.support.Replica;
import dev.tidemark.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No row is lost to a late commit. */
class GuardIT extends PointerTestBase {
    private static final String TABLE =
            "CREATE TABLE $t (id bigserial PRIMARY KEY, changed timestamptz NOT NULL DEFAULT now())";
    private static final String INSERT = "INSERT INTO $t DEFAULT VALUES";

    @Test
    void eightLateWritersLoseRowsOnlyWithoutTheGuard() throws Exception {
        String table = name;
        LateWriters writers = new LateWriters(TestSource.postgres(db), table);
        TestDatabase role = db.newRole();
        sql("GRANT SELECT ON $t TO " + role.user());
        String selectOnly = connection(role);
        List<Replica> replicas = new ArrayList<>();
        for (boolean guard : List.of(true, false)) {
            for (String pointer : List.of("'NUMERIC','field':'id'", "'TIMESTAMP','field':'created_at'")) {
                chooseName();
                define(
                                selectOnly,
                                "'table':'" + table + "'",
                                "'type':'ADDITIVE','guard':" + guard + ",'method':" + pointer)
                        .expect(201);
                replicas.add(reader(""));
            }
        }

        List<Outcome> outcomes = writers.race(replicas);

        assertThat(outcomes.subList(0, 2)).containsOnly(new Outcome(0, 0));
        assertThat(outcomes.subList(2, 4)).allMatch(outcome -> outcome.lost() > 0);
    }

    @Test
    void saysWhoHoldsThePointerAndLetsGoOnlyOfWhatHasCleared() throws SQLException {
        sql(TABLE);
        Replica replica = loaded("'method':'NUMERIC','field':'id','type':'ADDITIVE'");
        try (Connection first = db.begin(named("SET application_name = 'billing';" + INSERT))) {
            sql(INSERT);
            assertThat(sync(replica)).isEmpty();
            assertThat(lastRun(replica).get("guard").asString()).isEqualTo("HELD");
            assertThat(lastRun(replica).get("heldBy").asString()).contains("pid", "billing");
            first.commit();
        }
        // The source is never quiet, yet the pointer gets on: each run finds the last one's transaction ended.
        try (Connection second = db.begin(named(INSERT))) {
            sql(INSERT);
            assertThat(sync(replica)).isEmpty();
            second.commit();
        }
        try (Connection third = db.begin(named(INSERT))) {
            sql(INSERT);
            assertThat(sync(replica)).containsExactly("U1", "U2");
            third.rollback();
        }
        assertThat(sync(replica)).containsExactly("U3", "U4", "U6");
        assertThat(lastRun(replica).get("guard").asString()).isEqualTo("CLEAR");
    }

    @Test
    void waitsForATransactionThatHasItsTimeButHasNotWrittenYet() throws SQLException {
        sql(TABLE);
        Replica replica = loaded("'method':'TIMESTAMP','field':'changed'");
        try (Connection late = db.begin("SELECT 1")) {
            assertThat(sync(replica)).isEmpty();
            TestSource.execute(late, named(INSERT));
            late.commit();
        }
        assertThat(sync(replica)).containsExactly("U1");
    }

    @Test
    void waitsForAPreparedTransaction() {
        sql(TABLE);
        Replica replica = loaded("'method':'NUMERIC','field':'id'");
        sql("BEGIN;" + INSERT + "; PREPARE TRANSACTION '$t'");
        try {
            sql(INSERT);
            assertThat(sync(replica)).containsExactly("U2");
            assertThat(lastRun(replica).get("heldBy").asString()).contains("prepared transaction '" + name + "'");
        } finally {
            sql("COMMIT PREPARED '$t'");
        }
        assertThat(sync(replica)).containsExactly("U1", "U2");
    }

    @Test
    void leavesOutOtherDatabasesAndOurReadersButNotOurWriters() throws SQLException {
        sql(TABLE);
        Replica replica = loaded("'method':'TIMESTAMP','field':'changed'");
        try (Connection elsewhere = newDatabase().begin("CREATE TABLE other (id int)");
                Connection ours =
                        ((JdbcSource) sources.get(connection)).dataSource().getConnection()) {
            ours.setAutoCommit(false);
            TestSource.execute(ours, named("SELECT * FROM $t"));
            sync(replica);
            assertThat(lastRun(replica).get("guard").asString()).isEqualTo("CLEAR");

            elsewhere.rollback();
            ours.rollback();

            TestSource.execute(ours, named(INSERT));
            assertThat(sync(replica)).isEmpty();
            ours.commit();
            assertThat(sync(replica)).containsExactly("U1");

            TestSource.execute(ours, "SET LOCAL application_name = 'tidemark-target'");
            assertThat(sync(replica)).isEmpty();
            TestSource.execute(ours, named(INSERT));
            ours.commit();
        }
        assertThat(sync(replica)).containsExactly("U2");
    }

    @Test
    void aFirstRunIsPreparingUntilACandidateClears() throws SQLException {
        sql(TABLE);
        define("'method':'TIMESTAMP','field':'changed','reconcile':false").expect(201);
        Replica replica = reader("");
        try (Connection late = db.begin(named(INSERT))) {
            api.header("Prefer", "wait=0").post(replica.path() + "/runs").expect(202);
            await().until(() -> lastRun(replica).toString().contains("waits for open transactions"));
            assertThat(lastRun(replica).get("status").asString()).isEqualTo("PREPARING");
            late.commit();
        }
        assertThat(sync(replica)).containsExactly("U1");
    }

    @ParameterizedTest
    @CsvSource({"timestamptz(0), NEW_STATUS", "timestamptz, NEW_STATUS", "timestamptz, ADDITIVE"})
    void aRowWrittenLaterInTheSameSecondArrives(String type, String deltaType) {
        sql("CREATE TABLE $t (id int PRIMARY KEY, changed " + type + ")");
        define("'method':'TIMESTAMP','field':'changed','reconcile':false,'type':'" + deltaType + "'")
                .expect(201);
        Replica replica = reader("");
        await().pollInterval(Duration.ofMillis(10)).until(() -> Instant.now().getNano() < 200_000_000);
        replica.sync();

        sql("INSERT INTO $t VALUES (1, date_trunc('second', now()))");

        assertThat(sync(replica)).containsExactly("U1");
    }

    @Test
    void aDayThatHasNotEndedHoldsThePointer() {
        // Where it is about noon now, so that the day cannot end during the test.
        ZoneOffset zone = ZoneOffset.ofHours(12 - LocalTime.now(ZoneOffset.UTC).getHour());
        LocalDate today = LocalDate.now(zone);
        sql("CREATE TABLE $t (id int PRIMARY KEY, changed date)");
        Replica replica = loaded("'method':'CALDAY','field':'changed','safetyUpper':0,'zone':'" + zone + "'");

        sql("INSERT INTO $t VALUES (1, '" + today + "')");
        assertThat(sync(replica)).containsExactly("U1");
        sql("INSERT INTO $t VALUES (2, '" + today + "')");
        assertThat(sync(replica)).containsExactly("U1", "U2");

        assertThat(pointer(replica)).isEqualTo(today.minusDays(1).toString());
        assertThat(lastRun(replica).get("heldBy").asString()).contains("the day " + today);
    }
}
