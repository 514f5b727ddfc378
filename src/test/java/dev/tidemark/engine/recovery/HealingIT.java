package dev.tidemark.engine.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.NumberedRows;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;

class HealingIT extends NumberedRows {
    @Autowired
    private Healing healing;

    private Replica copy;

    @BeforeEach
    void defineEntity() {
        api.put("/entities/" + entity, """
        {"connection":"%s","table":"%s","delta":{"method":"TRIGGER"}}""", connection, table).expect(201);
        insert(1, 3);
        copy = new Replica(api, entity, "reader", "id");
    }

    @Test
    void theRequestThatFindsAGapGetsTheLoad() {
        copy.sync();
        unseen("DELETE FROM %s WHERE id = 1");

        Response load = api.post(reader + "/delta").expect(200);

        assertThat(load.header("Tidemark-Replace")).isEqualTo("true");
        assertThat(load.run()).isEqualTo(2);
        assertThat(run(2).text("/healed")).containsIgnoringCase("trigger");
        assertEqualToSource();
        db.execute("DELETE FROM " + table + " WHERE id = 2");
        assertThat(copy.sync()).hasSize(1);
        assertThat(api.get(reader).json().hasNonNull("pendingReload")).isFalse();
    }

    @Test
    void aWaitingReaderGetsTheLoadOfAGapThatIsFoundMeanwhile() {
        copy.sync();
        CompletableFuture<Response> waiting = CompletableFuture.supplyAsync(() -> api.post(reader + "/delta?wait=2m"));
        await().untilAsserted(() -> run(2));

        healing.reportGap(new SubscriptionId(entity, "reader"), "Found outside the run.");

        assertThat(ids(waiting.join())).isEqualTo(range(1, 3));
        assertThat(run(2).text("/healed")).isEqualTo("Found outside the run.");
    }

    @Test
    void aGapThatIsReportedAgainCountsOnceAndTheFourthOfADayStops() {
        copy.sync();
        SubscriptionId id = new SubscriptionId(entity, "reader");
        for (int heal = 1; heal <= 3; heal++) {
            healing.reportGap(id, "Gap " + heal + ".");
            healing.reportGap(id, "The same.");
            assertThat(api.get(reader).text("/pendingReload")).isEqualTo("Gap " + heal + ".");
            assertThat(copy.sync()).hasSize(3);
        }

        healing.reportGap(id, "Gap 4.");

        assertThat(api.post(reader + "/delta").expect(409, "NEEDS_REINIT").detail())
                .contains("Gap 4.", "3 times", "/reinit");
        api.post(reader + "/reinit").expect(200);
        assertThat(copy.sync()).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"onGap\":\"stop\"}",
                "{\"initMode\":\"WITHOUT_DATA\"}",
                "{\"initFilters\":[{\"field\":\"id\",\"op\":\"EQ\",\"value\":1}]}"
            })
    void aReaderThatMustNotBeLoadedStopsUntilAPersonAsksForALoad(String settings) {
        subscribe(settings);
        copy.sync();
        unseen("DELETE FROM %s WHERE id = 1");

        api.post(reader + "/delta").expect(409, "NEEDS_REINIT");
        assertThat(api.get(reader).text("/status")).isEqualTo("NEEDS_REINIT");

        api.post(reader + "/reinit?load=true").expect(200);
        assertEqualToSource();
    }

    @Test
    void aLoadTakesThePlaceOfADamagedRun() {
        copy.sync();
        long damaged = runWith(4, 5).json().get("number").asLong();
        STATE.execute("UPDATE spill_frame SET checksum = checksum # 1 WHERE run_id = ?", runId(damaged));

        assertEqualToSource();

        assertThat(run(damaged + 1).text("/healed")).isEqualTo("Package 1 of run 2 is damaged.");
        assertThat(api.get(reader + "/runs/2/rows").expect(410, "EXPIRED").detail())
                .contains("damaged");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"ADD size int DEFAULT 5", "RENAME note TO remark", "ALTER note TYPE int USING length(note)"})
    void aSchemaChangeReachesRowsThatDidNotChange(String change) {
        copy.sync();
        db.execute("ALTER TABLE " + table + " " + change);

        assertEqualToSource();

        assertThat(run(2).text("/replace")).isEqualTo("true");
    }

    @Test
    void aNewColumnThatIsNullEverywhereNeedsNoLoad() {
        copy.sync();
        db.execute("ALTER TABLE " + table + " ADD size int");
        assertThat(copy.sync()).isEmpty();

        db.execute("UPDATE " + table + " SET size = 1 WHERE id = 1");

        assertThat(copy.sync()).hasSize(1);
        assertThat(run(3).text("/warnings/0")).contains("'size' is new");
    }

    @Test
    void aNameThatComesBackAfterALoadIsLoadedSinceATableMayHaveKeptItsOldValues() {
        copy.sync();
        db.execute("ALTER TABLE " + table + " RENAME note TO remark");
        copy.sync();

        db.execute("ALTER TABLE " + table + " ADD note text");

        assertThat(copy.sync()).hasSize(3);
    }

    @Test
    void widerColumnsLoadByThemselvesAndAPutWithoutABodyChangesNothing() {
        String registered = api.put(reader, "{\"columns\":[\"id\"],\"schedule\":{\"every\":\"1h\"}}")
                .expect(201)
                .body();
        assertThat(api.put(reader).expect(200).body()).isEqualTo(registered);
        copy.sync();

        api.put(reader, "{}").expect(200);
        api.put(reader + "?reinit=true", "{}").expect(200);

        assertEqualToSource();
    }

    @Test
    void columnsThatAreWidenedDuringTheInitialLoadAreLoadedToo() throws SQLException {
        api.put(reader, "{\"columns\":[\"id\"]}").expect(201);
        try (Connection blocker = STATE.begin("LOCK TABLE spill_package IN SHARE MODE")) {
            api.header("Prefer", "wait=0").post(reader + "/runs").expect(202);
            await().until(() -> run(1).text("/status").equals("RUNNING"));
            api.put(reader, "{}").expect(200);
            blocker.rollback();
        }

        assertEqualToSource();
    }

    /** Changes the table behind the back of its triggers. */
    private void unseen(String statement) {
        db.execute("ALTER TABLE %1$s DISABLE TRIGGER USER; %2$s".formatted(table, statement.formatted(table)));
    }

    private void assertEqualToSource() {
        copy.sync();
        copy.assertMatches(db, "TABLE " + table);
    }
}
