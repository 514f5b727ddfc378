package dev.tidemark.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.support.Response;
import dev.tidemark.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

/** What every kind of target shares, shown on an APPEND mirror, where a run that is applied twice would be seen. */
class ApplyIT extends TargetTest {
    private static final String COLUMNS = "id int PRIMARY KEY, note text";

    @Autowired
    private Applier applier;

    @Test
    void appliesAndConfirmsEachRunUnasked() {
        Feed feed = feed(COLUMNS).change("INSERT INTO %s VALUES (1, 'a'), (2, 'b')");
        api.get(feed.path + "/target").expect(404);
        append(feed).expect(201);
        append(feed).expect(200);

        feed.awaitApplied(feed.run("DELTA"));
        feed.change("DELETE FROM %s WHERE id = 1; INSERT INTO %s VALUES (3, 'c')")
                .awaitApplied(feed.run("DELTA"));
        feed.awaitApplied(feed.run("DELTA"));

        assertThat(ids(feed)).containsExactly("1", "2", "3");
        assertThat(feed.unconfirmedRuns()).isZero();
        JsonNode target = feed.target();
        assertThat(target.get("status").asString()).isEqualTo("CURRENT");
        assertThat(target.get("rows").asLong()).isEqualTo(4);
        assertThat(target.get("deletes").asLong()).isEqualTo(1);
        assertThat(target.hasNonNull("error")).isFalse();
    }

    @Test
    void aFailureNamesItsCauseButNoValueAndIsTriedAgain() {
        Feed feed = loaded();
        dwh.execute("ALTER TABLE " + feed.name + " ADD CONSTRAINT polite CHECK (note <> 'classified')");
        long run = feed.change("INSERT INTO %s VALUES (2, 'fine'), (3, 'classified')")
                .run("DELTA");

        assertThat(feed.apply().expect(422, "TARGET_ERROR").detail())
                .contains("check constraint", "'polite'", "offset " + run + ":1:2")
                .doesNotContain("classified");
        assertThat(feed.target().at("/error/run").asLong()).isEqualTo(run);
        assertThat(feed.target().get("status").asString()).isEqualTo("FAILED");
        assertThat(feed.unconfirmedRuns()).isOne();
        assertThat(ids(feed)).containsExactly("1");

        dwh.execute("ALTER TABLE " + feed.name + " DROP CONSTRAINT polite");
        feed.awaitApplied(run);
        assertThat(ids(feed)).containsExactly("1", "2", "3");
        assertThat(feed.target().hasNonNull("error")).isFalse();
    }

    @Test
    void aReplacingRunSupersedesOneThatCannotBeApplied() {
        Feed feed = feed(COLUMNS);
        dwh.execute("CREATE TABLE " + feed.name + " (id int, note varchar(3))");
        append(feed).expect(201);
        feed.load();
        feed.change("INSERT INTO %s VALUES (1, 'classified')").run("DELTA");
        assertThat(feed.apply().expect(422).detail())
                .contains("too long", "'note'")
                .doesNotContain("classified");

        feed.change("UPDATE %s SET note = 'ok'").load("FULL");

        assertThat(lines(dwh, "TABLE " + feed.name)).containsExactly("1 ok");
        assertThat(feed.unconfirmedRuns()).isZero();
    }

    @Test
    void aSessionThatDiesInTheMiddleLeavesNothing() throws SQLException {
        Feed feed = loaded();
        // The rows are in by the time the bookmark is written.
        try (Connection blocker =
                dwh.begin("SELECT FROM tidemark_applied WHERE table_name = '" + feed.name + "' FOR UPDATE")) {
            feed.change("INSERT INTO %s VALUES (2, 'b')").run("DELTA");
            await().until(() -> dwh.number("""
                    SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
                    WHERE datname = current_database() AND wait_event_type = 'Lock'
                    """) > 0);
            assertThat(ids(feed)).containsExactly("1");
            blocker.rollback();
        }
        feed.load();

        assertThat(ids(feed)).containsExactly("1", "2");
    }

    @Test
    void aRunThatWasAppliedButNotConfirmedIsOnlyConfirmed() {
        Feed feed = loaded();
        feed.change("INSERT INTO %s VALUES (2, 'b')").load();

        api.post(feed.path + "/rewind", "{\"toRun\":2}").expect(200);
        feed.apply().expect(200);

        assertThat(ids(feed)).containsExactly("1", "2");
        assertThat(feed.unconfirmedRuns()).isZero();
    }

    @Test
    void instancesThatRaceApplyEachRunOnce() {
        Feed feed = loaded();
        api.delete(feed.path + "/target").expect(200);
        IntStream.rangeClosed(2, 6)
                .forEach(id -> feed.change("INSERT INTO %s VALUES (" + id + ")").run("DELTA"));
        append(feed).expect(201);

        SubscriptionId id = new SubscriptionId(feed.name, feed.name);
        Stream.generate(() -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 10).forEach(i -> applier.catchUp(id)),
                        work -> new Thread(work).start()))
                .limit(4)
                .toList()
                .forEach(CompletableFuture::join);
        feed.apply().expect(200);

        assertThat(ids(feed)).containsExactly("1", "2", "3", "4", "5", "6");
    }

    @Test
    void aRestoredTargetCatchesUpFromTheSpill() {
        Feed feed = loaded();
        Runnable restore = backUp(feed);
        feed.change("INSERT INTO %s VALUES (2)").load();
        feed.load();
        feed.change("INSERT INTO %s VALUES (3)").load();

        restore.run();
        feed.apply().expect(200);
        assertThat(ids(feed)).containsExactly("1", "2", "3");

        dwh.execute("DROP TABLE " + feed.name);
        feed.apply().expect(200);
        assertThat(ids(feed)).containsExactly("1", "2", "3");
    }

    @Test
    void aTargetThatNeedsAnExpiredRunSaysSoUntilAFullRun() {
        Feed feed = feed(COLUMNS, TRIGGER, "{\"retention\":\"0s\"}").change("INSERT INTO %s VALUES (1)");
        append(feed).expect(201);
        feed.load();
        Runnable restore = backUp(feed);
        feed.change("INSERT INTO %s VALUES (2)").load();

        restore.run();
        feed.change("INSERT INTO %s VALUES (3)").run("DELTA");
        assertThat(feed.apply().expect(410, "EXPIRED").detail()).contains("FULL");
        assertThat(ids(feed)).containsExactly("1");

        feed.load("FULL");
        assertThat(ids(feed)).containsExactly("1", "2", "3");
    }

    @Test
    void aTargetThatIsAheadOfARestoredStateSkipsNothingSilently() {
        Feed feed = loaded();
        dwh.execute("UPDATE tidemark_applied SET run = 9 WHERE table_name = ?", feed.name);
        feed.change("INSERT INTO %s VALUES (2)").run("DELTA");

        assertThat(feed.apply().expect(409).detail()).contains("restored", "FULL");
        assertThat(feed.unconfirmedRuns()).isOne();

        feed.load("FULL");
        assertThat(ids(feed)).containsExactly("1", "2");
    }

    @Test
    void anOutageLosesNothing() {
        Feed feed = loaded();
        dwh.refuseConnections();
        try {
            feed.change("INSERT INTO %s VALUES (2)").run("DELTA");
            feed.apply().expect(503, "TARGET_UNAVAILABLE");
            assertThat(feed.target().at("/error/code").asString()).isEqualTo("TARGET_UNAVAILABLE");
        } finally {
            dwh.allowConnections();
        }
        await().untilAsserted(() -> feed.apply().expect(200));
        assertThat(ids(feed)).containsExactly("1", "2");
    }

    @Test
    void aRunIsOnDiskBeforeItIsConfirmedThoughTheTargetCommitsLazily() {
        TestDatabase lazy = newDatabase();
        lazy.execute("ALTER DATABASE " + lazy.name() + " SET synchronous_commit = off");
        lazy.execute("CREATE TABLE t (id int PRIMARY KEY, commit text DEFAULT current_setting('synchronous_commit'))");
        Feed feed = feed(COLUMNS).change("INSERT INTO %s VALUES (1)");
        feed.putTarget(
                        "{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"t\"}",
                        connection(lazy.settings().asTarget()))
                .expect(201);

        feed.load();

        assertThat(lazy.string("SELECT commit FROM t")).isEqualTo("local");
    }

    @Test
    void deletingTheTargetOrTheSubscriptionLeavesTheTable() {
        Feed feed = loaded();
        assertThat(api.delete(feed.path + "/target").expect(200).text("/result"))
                .isEqualTo("DROPPED");
        assertThat(api.delete(feed.path + "/target").expect(200).text("/result"))
                .isEqualTo("NOT_FOUND");
        append(feed).expect(201);
        api.delete(feed.path).expect(200);
        assertThat(ids(feed)).containsExactly("1");

        api.put(feed.path).expect(201);
        api.get(feed.path + "/target").expect(404);
        append(feed).expect(201);
        feed.change("INSERT INTO %s VALUES (2)").load();
        assertThat(ids(feed)).containsExactly("1", "2");
    }

    @Test
    void refusesWhatCannotWork() {
        Feed feed = feed(COLUMNS);
        String table = "{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"%s\"}";
        assertThat(feed.putTarget(table, connection, "t").expect(422).detail()).contains(".target=true");
        assertThat(feed.putTarget(table, "nowhere", "t").expect(422).detail()).contains("no connection");
        assertThat(feed.putTarget("{}").expect(422).detail()).contains("kind");
        assertThat(feed.putTarget("{\"kind\":\"table\"}").expect(422).detail()).contains("'connection'");
        assertThat(feed.putTarget("{\"kind\":\"TABLE\",\"area\":\"a\"}")
                        .expect(400)
                        .detail())
                .contains("'area'");
        api.put("/subscriptions/" + feed.name + "/nobody/target", table, warehouse, "t")
                .expect(404);

        TestDatabase reader = dwh.newRole();
        assertThat(feed.putTarget(table, connection(reader.settings().asTarget()), "locked.t")
                        .expect(422)
                        .detail())
                .contains("privilege");

        Feed unspilled = feed(COLUMNS, TRIGGER, "{\"spill\":false}");
        assertThat(unspilled.putTarget(table, warehouse, "t").expect(422).detail())
                .contains("spill");

        Feed first = loaded();
        assertThat(feed.putTarget(table, warehouse, first.name).expect(409).detail())
                .contains(first.name + "/" + first.name);
        api.get(feed.path + "/target").expect(404);
    }

    private Feed loaded() {
        Feed feed = feed(COLUMNS).change("INSERT INTO %s VALUES (1, 'a')");
        append(feed).expect(201);
        feed.load();
        return feed;
    }

    private Response append(Feed feed) {
        return feed.putTarget(
                "{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"%s\",\"mode\":\"APPEND\"}",
                warehouse, feed.name);
    }

    private List<String> ids(Feed feed) {
        return dwh.strings("SELECT id FROM " + feed.name + " ORDER BY id");
    }

    /** Returns what restores the table and its bookmark. */
    private Runnable backUp(Feed feed) {
        dwh.execute("""
                CREATE TABLE %1$s_rows AS TABLE %1$s;
                CREATE TABLE %1$s_mark AS SELECT * FROM tidemark_applied WHERE table_name = '%1$s'
                """.formatted(feed.name));
        return () -> dwh.execute("""
                BEGIN;
                DELETE FROM %1$s; INSERT INTO %1$s TABLE %1$s_rows;
                DELETE FROM tidemark_applied WHERE table_name = '%1$s'; INSERT INTO tidemark_applied TABLE %1$s_mark;
                COMMIT
                """.formatted(feed.name));
    }
}
