package dev.tidemark.capture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import dev.tidemark.support.TestDatabase;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerIT extends LedgerTest {

    @Test
    void aRowThatChangesBackAfterACancelledRunIsSentAgain() throws IOException {
        Replica replica = loaded(COMPARE);
        sql("UPDATE $t SET val = 'B' WHERE id < 5; INSERT INTO $t VALUES (0, 'B')");
        trap(9);
        start(replica, "DELTA").expect(422, "INVALID_KEY");
        List<String> seen = changes(cancel(replica));
        assertThat(seen).startsWith("U0", "U1");
        liftTrap();

        sql("UPDATE $t SET val = 'A'; DELETE FROM $t WHERE id = 0");

        assertThat(changes(replica.sync())).hasSameSizeAs(seen).startsWith("U1").endsWith("D0");
        assertThat(replica.sync()).isEmpty();
    }

    @Test
    void aResumedRunHoldsEachKeyOnce() {
        Replica replica = loaded(COMPARE);
        sql("UPDATE $t SET val = 'B' WHERE id < 6");
        trap(9);
        start(replica, "DELTA").expect(422, "INVALID_KEY");
        liftTrap();

        sql("UPDATE $t SET val = 'C' WHERE id = 1; DELETE FROM $t WHERE id IN (2, 7)");

        assertThat(changes(replica.apply(run(replica, "DELTA")))).containsExactly("U1", "U2", "U3", "U4", "U5", "D7");
        assertThat(changes(replica.sync())).containsExactly("U1", "D2");
        replica.assertMatches(db, "TABLE " + table);
    }

    @ParameterizedTest
    @ValueSource(strings = {COMPARE, POINTER})
    void whatAFullRunShowedIsPutRight(String delta) {
        Replica replica = loaded(delta);
        sql("UPDATE $t SET val = 'B' WHERE id = 1; DELETE FROM $t WHERE id = 2; INSERT INTO $t VALUES (11, 'B', 0)");
        replica.apply(run(replica, "FULL"));

        sql("UPDATE $t SET val = 'A' WHERE id = 1; DELETE FROM $t WHERE id = 11; INSERT INTO $t VALUES (2, 'A', 2)");

        assertThat(changes(replica.apply(run(replica, comparing(delta))))).containsExactly("U1", "U2", "D11");
        replica.assertMatches(db, "TABLE " + table);
    }

    @ParameterizedTest
    @ValueSource(strings = {COMPARE, POINTER})
    void whatARepeatShowedIsPutRight(String delta) {
        Replica replica = loaded(delta);
        sql("UPDATE $t SET val = 'B', seq = DEFAULT WHERE id = 1");
        replica.sync();
        sql("UPDATE $t SET val = 'C' WHERE id = 1");
        assertThat(changes(replica.apply(run(replica, "REPEAT")))).containsExactly("U1");

        sql("UPDATE $t SET val = 'B' WHERE id = 1");

        assertThat(changes(replica.apply(run(replica, comparing(delta))))).containsExactly("U1");
    }

    @ParameterizedTest
    @ValueSource(strings = {COMPARE, POINTER})
    void withheldRowsAreInTheLedger(String delta) {
        Replica replica = subscribe(delta, "{\"initMode\":\"WITHOUT_DATA\"}");
        assertThat(replica.sync()).isEmpty();
        assertThat(run(replica, "REPEAT").rows()).isEmpty();

        sql("DELETE FROM $t WHERE id = 3; UPDATE $t SET val = 'B' WHERE id = 4");

        assertThat(changes(run(replica, comparing(delta)).rows())).containsExactly("U4", "D3");
    }

    @Test
    void rowsBeforeAStartPointerAreInTheLedger() {
        Replica replica = subscribe(POINTER, "{\"startPointer\":\"8\"}");
        assertThat(changes(replica.sync())).containsExactly("U9", "U10");

        sql("DELETE FROM $t WHERE id IN (3, 9)");

        assertThat(changes(run(replica, "RECONCILE").rows())).containsExactly("D3", "D9");
    }

    @Test
    void aFilteredLoadDoesNotForgetWhatACancelledOneSent() throws IOException {
        Replica replica = subscribe(COMPARE, """
                {"initMode":"FILTERED","initFilters":[{"field":"id","op":"LT","value":7}]}""");
        trap(6);
        start(replica, "DELTA").expect(422, "INVALID_KEY");
        assertThat(changes(cancel(replica))).startsWith("U1", "U2");
        liftTrap();
        sql("DELETE FROM $t WHERE id IN (1, 9)");

        assertThat(changes(replica.sync())).containsExactly("U2", "U3", "U4", "U5", "U6");
        assertThat(changes(replica.sync())).containsExactly("D1");
    }

    @Test
    void reconcileFindsWhatThePointerMissedAndNothingThatItSent() {
        Replica replica = loaded(POINTER);
        spendBudget(true);
        sql("INSERT INTO $t VALUES (11, 'A'), (12, 'A')");
        replica.sync();
        String pointer = api.get(replica.path()).text("/pointer");
        sql("INSERT INTO $t VALUES (0, 'back-dated', 1); DELETE FROM $t WHERE id IN (5, 12)");
        assertThat(replica.sync()).isEmpty();

        start(replica, "RECONCILE").expect(201);

        assertThat(changes(replica.sync())).containsExactly("U0", "D5", "D12");
        assertThat(api.get(replica.path()).text("/pointer")).isEqualTo(pointer);
        replica.assertMatches(db, "TABLE " + table);
    }

    @Test
    void aSubscriptionWithoutASpillKeepsItsLedgerToo() {
        String delta = subscribe(COMPARE, "{\"spill\":false}").path() + "/delta";
        assertThat(api.post(delta).rows()).hasSize(10);
        sql("DELETE FROM $t WHERE id = 3");

        assertThat(changes(api.post(delta).rows())).containsExactly("D3");
        assertThat(api.post(delta).rows()).isEmpty();
    }

    @Test
    void needsOnlySelectAndNoAgreementOnOrder() {
        sql("""
                CREATE TABLE $t_words (id text, n numeric, val int, PRIMARY KEY (id, n));
                INSERT INTO $t_words SELECT translate(left(md5(i::text), 6), 'ace0', 'BÄ_"'), i % 7 - 3.5, 0
                FROM generate_series(1, 4000) i ON CONFLICT DO NOTHING""");
        TestDatabase reader = db.newRole();
        sql("GRANT SELECT ON $t_words TO " + reader.user());
        Replica replica = new Replica(api, define(connection(reader), "_words", ""), "reader", "id", "n");
        replica.sync("?packageRows=700");
        assertThat(replica.sync()).isEmpty();

        for (String change : List.of(
                "DELETE FROM $t_words WHERE id BETWEEN '3' AND 'b'",
                "UPDATE $t_words SET val = 1 WHERE n < 0; INSERT INTO $t_words SELECT 'b' || i, 0, 0 FROM generate_series(1, 1500) i",
                "TRUNCATE $t_words")) {
            sql(change);
            replica.sync();
            replica.assertMatches(db, "TABLE " + table + "_words");
            assertThat(replica.sync()).isEmpty();
        }
        assertThat(ledger("ledger_page", "1", table + "_words"))
                .as("a root and a leaf")
                .hasSize(2);
    }

    @Test
    void aRespeltKeyIsDeletedBeforeItIsInserted() {
        sql("CREATE TABLE $t_loose (id numeric PRIMARY KEY); INSERT INTO $t_loose VALUES (1.0)");
        String delta = "/subscriptions/" + define(connection, "_loose", "") + "/reader/delta?ack=auto";
        api.post(delta).expect(200);

        sql("UPDATE $t_loose SET id = 1.00");

        assertThat(api.post(delta).lines())
                .containsExactly("{\"_op\":\"D\",\"id\":1.0}", "{\"_op\":\"U\",\"id\":1.00}");
    }

    @Test
    void anUnchangedTableCostsNoLedgerWrites() {
        Replica replica = loaded(COMPARE);
        List<String> versions = ledger("ledger_page", "t.xmin", table);

        assertThat(replica.sync()).isEmpty();
        assertThat(run(replica, "FULL").rows()).hasSize(10);
        assertThat(replica.sync()).isEmpty();

        assertThat(ledger("ledger_page", "t.xmin", table)).isNotEmpty().isEqualTo(versions);
        assertThat(ledger("ledger_note", "1", table)).isEmpty();
    }

    @Test
    void theLedgerKnowsNothingOfAMaskedValue() {
        sql(
                "CREATE TABLE $t_people AS SELECT 1 AS id, 'secret-ssn' AS ssn, 'secret-mail' AS mail, 'secret-note' AS note");
        String entity =
                define(connection, "_people", "\"key\":[\"id\"],\"mask\":{\"ssn\":\"NULL\",\"mail\":\"HASH\"},");
        Replica replica = new Replica(api, entity, "reader", "id");
        replica.sync();
        assertThat(ledger("ledger_page", "encode(entries, 'escape')", entity))
                .isNotEmpty()
                .noneMatch(page -> page.contains("secret"));

        sql("UPDATE $t_people SET ssn = 'other'");
        assertThat(replica.sync()).isEmpty();
        sql("UPDATE $t_people SET mail = 'other'");
        assertThat(replica.sync()).hasSize(1);
    }

    @Test
    void aNullRepeatedOrHugeKeyFailsTheRun() {
        sql("CREATE TABLE $t_keys AS SELECT 'a' AS id");
        Replica replica = new Replica(api, define(connection, "_keys", "\"key\":[\"id\"],"), "reader", "id");
        replica.sync();

        Map.of("NULL", "NULL", "'a'", "same key", "repeat('x', 16000)", "longer")
                .forEach((key, cause) -> {
                    sql("TRUNCATE $t_keys; INSERT INTO $t_keys VALUES ('a'), (" + key + ")");
                    assertThat(api.post(replica.path() + "/delta")
                                    .expect(422, "INVALID_KEY")
                                    .detail())
                            .contains(cause);
                });
    }

    @Test
    void aChangedColumnSendsEveryRowAndARetypedKeyHeals() {
        sql("DROP VIEW $t_view");
        Replica replica = new Replica(api, define(connection, "", ""), "reader", "id");
        replica.sync();
        for (String change : List.of("ADD more int DEFAULT 5", "RENAME val TO word", "DROP more")) {
            sql("ALTER TABLE $t " + change);
            assertThat(replica.sync()).as(change).hasSize(10);
            replica.assertMatches(db, "TABLE " + table);
        }
        sql("ALTER TABLE $t ALTER id TYPE bigint");
        replica.sync();
        replica.assertMatches(db, "TABLE " + table);

        sql("ALTER TABLE $t ALTER id TYPE numeric(10,2)");

        assertThat(replica.sync()).hasSize(10);
        assertThat(replica.sync()).isEmpty();
    }

    @Test
    void aDamagedLedgerHeals() {
        Replica replica = loaded(COMPARE);
        STATE.execute("""
                UPDATE ledger_page SET entries = substr(entries, 2)
                WHERE subscription_id IN (SELECT id FROM subscription WHERE entity = ?)""", table);
        sql("DELETE FROM $t WHERE id = 1");

        assertThat(replica.sync()).hasSize(9);
        replica.assertMatches(db, "TABLE " + table);
    }

    @Test
    void theLedgerGoesWithItsSubscription() {
        Replica replica = loaded(COMPARE);
        long id = STATE.number("SELECT id FROM subscription WHERE entity = ?", table);

        api.delete(replica.path()).expect(200);

        assertThat(STATE.number("SELECT count(*) FROM ledger_page WHERE subscription_id = ?", id))
                .isZero();
    }

    private String define(String connectionName, String suffix, String more) {
        api.put("/entities/" + table + suffix, """
                {"connection":"%s","table":"%s",%s"delta":%s}""", connectionName, table + suffix, more, COMPARE)
                .expect(201);
        return table + suffix;
    }

    private static String comparing(String delta) {
        return delta.equals(COMPARE) ? "DELTA" : "RECONCILE";
    }

    private static List<String> ledger(String stateTable, String value, String entity) {
        return STATE.strings(
                "SELECT %s FROM %s t JOIN subscription s ON s.id = t.subscription_id WHERE s.entity = ?"
                        .formatted(value, stateTable),
                entity);
    }
}
