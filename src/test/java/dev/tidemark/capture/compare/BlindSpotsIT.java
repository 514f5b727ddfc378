package dev.tidemark.capture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An ordinary delta brings what its capture cannot see, and nothing that the reader chose to skip. */
class BlindSpotsIT extends LedgerTest {
    private static final String UNCOMPARED = POINTER.replace("}", ",\"reconcile\":false}");

    @Test
    void theNextDeltaIsExactAndTheSubscriptionSaysWhatWasFound() {
        Replica replica = loaded(POINTER);
        sql("""
                DELETE FROM $t WHERE id = 1; UPDATE $t SET id = 12 WHERE id = 2; UPDATE $t SET val = 'B' WHERE id = 3;
                UPDATE $t SET val = 'B', seq = DEFAULT WHERE id = 4; ALTER TABLE $t ALTER seq DROP NOT NULL;
                INSERT INTO $t VALUES (13, 'back-dated', 1), (14, 'no value', NULL)""");

        assertThat(sync(replica)).containsExactly("U4", "U3", "U12", "U13", "U14", "D1", "D2");

        replica.assertMatches(db, "TABLE " + table);
        Response shown = api.get(replica.path());
        assertThat(Stream.of("run", "upserts", "deletes").map(field -> shown.text("/lastComparison/" + field)))
                .containsExactly("2", "4", "2");
        assertThat(sync(replica)).isEmpty();
        assertThat(changes(run(replica, "REPEAT").rows())).containsExactly("U4", "U3", "U12", "U13", "U14", "D1", "D2");
    }

    @Test
    void aComparisonWaitsForItsBudget() {
        Replica replica = loaded(POINTER);
        spendBudget(true);
        sql("DELETE FROM $t WHERE id = 1; INSERT INTO $t VALUES (11, 'A')");
        assertThat(sync(replica)).containsExactly("U11");

        spendBudget(false);

        assertThat(sync(replica)).containsExactly("D1");
    }

    @Test
    void rowsBeyondTheUpperBoundWaitAndComeOnce() {
        Replica replica = loaded(POINTER);
        sql("INSERT INTO $t VALUES (11, 'A'), (12, 'A'); UPDATE $t SET val = 'B', seq = DEFAULT WHERE id = 1");

        assertThat(changes(replica.sync("?until=11"))).containsExactly("U11");
        assertThat(sync(replica)).containsExactly("U1", "U12");
        assertThat(sync(replica)).isEmpty();
    }

    @Test
    void aDeltaThatFailsInItsComparisonResumesWithEachKeyOnce() {
        Replica replica = loaded(POINTER);
        sql("UPDATE $t SET val = 'B', seq = DEFAULT WHERE id IN (6, 7, 8); UPDATE $t SET val = 'B' WHERE id < 4");
        trap(5);
        start(replica, "DELTA").expect(422, "INVALID_KEY");
        liftTrap();

        assertThat(changes(replica.apply(run(replica, "DELTA")))).containsExactly("U6", "U7", "U8", "U1", "U2", "U3");
    }

    @Test
    void aLargeDeltaSendsNoKeyTwice() {
        sql("CREATE TABLE $t_wide (id text PRIMARY KEY, seq serial)");
        Replica replica = follow("_wide", POINTER);
        // These keys outgrow both the memory for sent keys and a page.
        sql("INSERT INTO $t_wide SELECT i || repeat('x', 2000) FROM generate_series(1, 2500) i");
        sql("INSERT INTO $t_wide VALUES ('back-dated', 0)");

        assertThat(replica.sync()).hasSize(2501);
        assertThat(replica.sync()).isEmpty();
    }

    @Test
    void aRespeltKeyIsNeverLeftDeleted() {
        sql("CREATE TABLE $t_words (id text PRIMARY KEY, seq serial); INSERT INTO $t_words VALUES ('a'), ('b')");
        Replica replica = follow("_words", POINTER);
        sql("UPDATE $t_words SET id = 'A', seq = DEFAULT WHERE id = 'a'");
        assertThat(sync(replica)).containsExactly("Da", "UA");

        spendBudget(true);
        sql("UPDATE $t_words SET id = 'B', seq = DEFAULT WHERE id = 'b'");
        assertThat(sync(replica)).containsExactly("UB");
        spendBudget(false);

        assertThat(sync(replica)).containsExactly("Db", "UB");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"initMode":"WITHOUT_DATA"}
            {"startPointer":"8"}
            {"initFilters":[{"field":"id","op":"GT","value":8}]}""")
    void skippedRowsStaySkippedEvenWhenAColumnGoes(String settings) {
        sql("DROP VIEW $t_view; ALTER TABLE $t ADD old int");
        Replica replica = follow("", POINTER, settings);
        assertThat(sync(replica)).isEmpty();

        sql("ALTER TABLE $t DROP old; DELETE FROM $t WHERE id > 8");
        assertThat(sync(replica)).containsExactly("D9", "D10");

        sql("UPDATE $t SET val = 'B' WHERE id = 1");
        assertThat(sync(replica)).containsExactly("U1");
    }

    @Test
    void aColumnOfNullsSendsNoRow() {
        sql("DROP VIEW $t_view");
        Replica replica = follow("", POINTER);
        sql("ALTER TABLE $t ADD more int");
        assertThat(sync(replica)).isEmpty();

        sql("UPDATE $t SET more = 1 WHERE id = 2");

        assertThat(sync(replica)).containsExactly("U2");
    }

    @Test
    void aFullRunOfSomeColumnsLeavesNothingToSendAgain() {
        Replica replica = loaded(POINTER);
        confirm(replica, api.post(replica.path() + "/runs", "{\"type\":\"FULL\",\"columns\":[\"val\"]}"));

        assertThat(sync(replica)).isEmpty();
    }

    @Test
    void aMovedPointerSkipsItsRowsAndNoOthers() {
        Replica replica = loaded(POINTER);
        sql("""
                INSERT INTO $t VALUES (11, 'A'); UPDATE $t SET val = 'B', seq = DEFAULT WHERE id = 1;
                INSERT INTO $t VALUES (13, 'A'); UPDATE $t SET val = 'B' WHERE id = 2""");
        Replica unloaded = new Replica(api, table, "unloaded", "id");
        api.put(unloaded.path()).expect(201);

        for (Replica reader : List.of(replica, unloaded)) {
            api.put(reader.path() + "/pointer", "{\"pointer\":\"12\"}").expect(200);
        }

        assertThat(sync(replica)).containsExactly("U13", "U2");
        assertThat(sync(unloaded)).containsExactly("U13");
        assertThat(sync(replica)).isEmpty();
    }

    @Test
    void aStoredEntityKeepsItsChoice() {
        assertThat(define(POINTER).text("/delta/reconcile")).isEqualTo("true");
        assertThat(define(POINTER).text("/delta/reconcile")).isEqualTo("true");
        define(UNCOMPARED).expect(200);
        assertThat(define(POINTER).text("/delta/reconcile")).isEqualTo("false");

        STATE.execute(
                "UPDATE entity SET definition_json = (definition_json::jsonb #- '{delta,reconcile}')::text WHERE name = ?",
                table);

        assertThat(define(POINTER).json().path("delta").has("reconcile")).isFalse();
    }

    @Test
    void switchingItOnPutsAReaderRightAndBringsNoSkippedRow() {
        Replica replica = loaded(POINTER);
        Replica partial = new Replica(api, table, "partial", "id");
        api.put(partial.path(), "{\"initMode\":\"WITHOUT_DATA\"}").expect(201);
        partial.sync();
        define(UNCOMPARED).expect(200);
        sql("INSERT INTO $t VALUES (11, 'A')");
        List.of(replica, partial).forEach(reader -> assertThat(sync(reader)).containsExactly("U11"));
        sql("DELETE FROM $t WHERE id = 11");
        assertThat(sync(replica)).isEmpty();

        define(POINTER.replace("}", ",\"reconcile\":true}")).expect(200);

        assertThat(sync(replica)).hasSize(10);
        replica.assertMatches(db, "TABLE " + table);
        assertThat(sync(partial)).isEmpty();
        sql("DELETE FROM $t WHERE id = 1");
        List.of(replica, partial).forEach(reader -> assertThat(sync(reader)).containsExactly("D1"));
    }

    @Test
    void triggersUnderAViewAreBackedWhereTheyWatchTooFewTables() {
        sql("""
                CREATE TABLE $t_names AS SELECT 'A' AS val, 'first' AS name;
                CREATE VIEW $t_named AS SELECT id, val, name FROM $t LEFT JOIN $t_names USING (val)""");
        Replica replica = follow("_named", """
                {"method":"TRIGGER","reconcile":true,"tables":[{"table":"%s","key":{"id":"id"}}]}""".formatted(table));
        sql("UPDATE $t_names SET name = 'second'; DELETE FROM $t WHERE id > 3; UPDATE $t SET val = 'B' WHERE id = 3");

        assertThat(sync(replica)).containsExactly("U3", "D4", "D5", "D6", "D7", "D8", "D9", "D10", "U1", "U2");

        replica.assertMatches(db, "TABLE " + table + "_named");
        assertThat(sync(replica)).isEmpty();
    }

    @Test
    void aTriggerDoesNotSendAgainWhatAComparisonHasSentAhead() {
        Replica replica = follow("", "{\"method\":\"TRIGGER\",\"reconcile\":true}");
        for (boolean spent : List.of(false, true)) {
            sql("UPDATE $t SET val = val || 'x' WHERE id < 3");
            assertThat(changes(replica.apply(run(replica, "RECONCILE")))).containsExactly("U1", "U2");
            sql("UPDATE $t SET val = val || 'y' WHERE id = 2");
            spendBudget(spent);

            assertThat(sync(replica)).containsExactly("U2");
        }
        replica.assertMatches(db, "TABLE " + table);
    }

    private Replica follow(String suffix, String delta) {
        return follow(suffix, delta, "{}");
    }

    private Replica follow(String suffix, String delta, String settings) {
        api.put("/entities/" + table, """
                {"connection":"%s","table":"%s","key":["id"],"delta":%s}""", connection, table + suffix, delta).expect(201);
        Replica replica = new Replica(api, table, "reader", "id");
        api.put(replica.path(), settings).expect(201);
        replica.sync();
        return replica;
    }
}
