package dev.tidemark.capture.log.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.contract.TestSource;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.support.Replica;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Capture fails no transaction of an application, and weakens no promise of its server. */
@Tag("slow")
class SourceSafetyIT extends LogTestBase {
    private static final String INDEXED = """
        CREATE TABLE $.t (id int PRIMARY KEY, v text NOT NULL); INSERT INTO $.t VALUES (1, 'a'), (2, 'b');
        CREATE UNIQUE INDEX by_v ON $.t (v); ALTER TABLE $.t REPLICA IDENTITY USING INDEX by_v""";

    /** A waiter that holds a weaker lock already makes the server fail a transaction that asks for a conflicting one. */
    @ParameterizedTest
    @CsvSource({
        "LOG, false, SELECT FROM $.t, UPDATE $.t SET v = 'new'",
        "LOG, false, SELECT FROM $.t, ANALYZE $.t",
        "LOG, true, SELECT FROM $.t, ANALYZE $.t",
        "TRIGGER, false, DELETE FROM $.t, ANALYZE $.t",
        "TRIGGER, true, SELECT FROM $.t, ANALYZE $.t"
    })
    void aTransactionThatTheDdlWaitsForGoesOn(String method, boolean removing, String first, String then)
            throws SQLException {
        sql(TABLE);
        put(name, logged, ON_TABLE.replace("LOG", method)).expect(201);
        if (removing) {
            db.execute(patientScript(""));
        }
        String script = patientScript(removing ? "?action=remove" : "");
        CompletableFuture<Void> ddl;
        try (Connection application = db.begin(here(first))) {
            ddl = CompletableFuture.runAsync(() -> db.execute(script));
            await().until(() -> !db.strings(
                            "SELECT mode FROM pg_locks WHERE NOT granted AND relation = ?::regclass", here("$.t"))
                    .isEmpty());
            TestSource.execute(application, here(then));
            application.commit();
        }
        ddl.join();

        assertThat(db.number("""
            SELECT count(*) FROM pg_class c WHERE oid = ?::regclass
            AND (relreplident = 'f' OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid))""", here("$.t"))).isEqualTo(removing ? 0 : 1);
        db.execute(patientScript("?action=remove"));
    }

    @Test
    void anIdentityThatCannotBeRestoredFallsBackAndStopsNobody() {
        Replica leaving = follow(INDEXED + "; CREATE TABLE $.u (id int PRIMARY KEY)");
        put(name + "u", logged, ON_TABLE.replace("$.t", "$.u")).expect(201);
        Replica other = new Replica(api, name + "u", "reader", "id");
        other.sync();
        sql("ALTER TABLE $.t ALTER v DROP NOT NULL");

        api.delete(leaving.path()).expect(200);

        assertThat(identity("$.t")).isEqualTo("d");
        sql("INSERT INTO $.u VALUES (1)");
        assertThat(sync(other)).containsExactly("U1");
    }

    @Test
    void theGuardKeepsATableWritableWhoseIdentityCannotBeRestored() {
        Assumptions.assumeTrue(isAtLeast(18));
        Replica replica = follow(INDEXED);

        sql("""
            ALTER TABLE $.t ALTER v DROP NOT NULL; ALTER TABLE $.t ADD twice int GENERATED ALWAYS AS (id * 2) VIRTUAL;
            UPDATE $.t SET v = NULL""");

        assertThat(identity("$.t")).isEqualTo("d");
        assertLoadsAgain(replica, "taken out of the publication");
    }

    /** The setting holds for a whole server, so this test has its own. */
    @Test
    void aServerThatWouldTakeTheReaderForASynchronousStandbyIsRefused() throws IOException, SQLException {
        try (EmbeddedPostgres server = EmbeddedPostgres.builder()
                        .setServerConfig("wal_level", "logical")
                        .setServerConfig("synchronous_commit", "local")
                        .setPGStartupWait(Duration.ofMinutes(2))
                        .start();
                Connection dba = server.getPostgresDatabase().getConnection()) {
            TestSource.execute(dba, "CREATE SCHEMA " + name + ";" + here(TABLE));
            String own = connection(ConnectionSettings.jdbc(
                            "jdbc:postgresql://127.0.0.1:" + server.getPort() + "/postgres", "postgres", "unused")
                    .withUnboundedSlot());
            nameStandbys(dba, "tidemark2, \"a,tidemark\"");
            put(name, own, ON_TABLE).expect(201);
            Replica replica = loaded("reader", "{}");
            try {
                for (String names : List.of("*", "ANY 1 (a,TideMark)", "FIRST 1 (a, \"*\")")) {
                    nameStandbys(dba, names);
                    await().atMost(Duration.ofSeconds(20))
                            .untilAsserted(() -> assertThat(
                                            put(name + "x", own, ON_TABLE).body())
                                    .contains("synchronous_standby_names", "by name"));
                }

                await().until(() -> !Statements.exists(
                        dba, "SELECT FROM pg_stat_replication WHERE sync_priority > 0 AND flush_lsn IS NOT NULL"));
                TestSource.execute(dba, here("DELETE FROM $.t WHERE id = 1"));
                assertThat(api.post(replica.path() + "/delta").expect(422).detail())
                        .contains("synchronous_standby_names");

                nameStandbys(dba, "a");
                await().ignoreExceptions()
                        .untilAsserted(() -> assertThat(sync(replica)).containsExactly("D1"));
            } finally {
                dropSubscriptions();
            }
        }
    }

    private static void nameStandbys(Connection dba, String names) throws SQLException {
        TestSource.execute(dba, "ALTER SYSTEM SET synchronous_standby_names = '" + names + "'");
        TestSource.execute(dba, "SELECT pg_reload_conf()");
        await().until(() ->
                Statements.strings(dba, "SHOW synchronous_standby_names").contains(names));
    }

    /** The DBA's script, which has the statements that Tidemark runs, with time enough to act while it waits. */
    private String patientScript(String query) {
        return api.get("/entities/" + name + "/capture-script" + query)
                .body()
                .replaceAll("lock_timeout = '\\w+'", "lock_timeout = '1min'");
    }
}
