package dev.tidemark.capture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A reader that cannot clear its copy, such as a compacted topic, gets one delete for each key that went. */
class DeletesOnReplaceIT extends LedgerTest {
    private static final String ON = "{\"deletesOnReplace\":true}";
    private static final String NONE = "{\"method\":\"NONE\"}";

    @ParameterizedTest
    @ValueSource(strings = {COMPARE, POINTER, NONE, "{\"method\":\"NUMERIC\",\"field\":\"seq\",\"reconcile\":false}"})
    void eachReplacingRunDeletesWhatWentOnce(String delta) {
        Replica replica = loaded(delta, ON);

        sql("DELETE FROM $t WHERE id > 8");
        api.post(replica.path() + "/reinit").expect(200);
        assertThat(sync(replica)).hasSize(10).endsWith("U8", "D9", "D10");

        sql("DELETE FROM $t WHERE id = 1");
        assertThat(changes(run(replica, "FULL").rows())).hasSize(8).endsWith("U8", "D1");

        assertThat(sync(replica)).isEmpty();
        assertThat(changes(run(replica, "FULL").rows())).hasSize(7).endsWith("U8");
    }

    @Test
    void fullEachRunDeletesToo() {
        Replica replica = loaded(NONE, "{\"deletesOnReplace\":true,\"initMode\":\"FULL_EACH_RUN\"}");
        sql("DELETE FROM $t WHERE id > 1");
        assertThat(sync(replica)).hasSize(10).startsWith("U1", "D2");
        assertThat(sync(replica)).containsExactly("U1");
    }

    @Test
    void itCanBeSwitchedOnWithoutALoadAndCoversAGap() {
        api.put("/entities/" + table, """
                {"connection":"%s","table":"%s","delta":{"method":"TRIGGER"}}""", connection, table).expect(201);
        Replica replica = new Replica(api, table, "reader", "id");
        replica.sync();
        assertThat(api.put(replica.path(), ON).expect(200).text("/deletesOnReplace"))
                .isEqualTo("true");
        assertThat(sync(replica)).isEmpty();
        sql("INSERT INTO $t VALUES (11, 'A'); DELETE FROM $t WHERE id = 10");
        assertThat(sync(replica)).containsExactly("D10", "U11");

        sql(
                "ALTER TABLE $t DISABLE TRIGGER USER; DELETE FROM $t WHERE id IN (2, 11); ALTER TABLE $t ENABLE TRIGGER USER");

        assertThat(sync(replica)).hasSize(10).endsWith("U9", "D2", "D11");
    }

    @Test
    void aDeleteThatAFullRunHasSentDoesNotComeAgainFromTheLog() {
        api.put("/entities/" + table, """
        {"connection":"%s","table":"%s","delta":{"method":"TRIGGER"}}""", connection, table).expect(201);
        Replica replica = new Replica(api, table, "reader", "id");
        api.put(replica.path(), ON).expect(201);
        replica.sync();
        sql("DELETE FROM $t WHERE id IN (1, 2)");
        assertThat(changes(run(replica, "FULL").rows())).endsWith("D1", "D2");

        sql("DELETE FROM $t WHERE id = 3; INSERT INTO $t VALUES (2, 'A')");

        assertThat(sync(replica)).containsExactly("U2", "D3");
        sql("DELETE FROM $t WHERE id = 2");
        assertThat(sync(replica)).containsExactly("D2");
    }

    @Test
    void aResumedRunHoldsEachKeyOnceAndACancelledOneIsAccountedFor() throws IOException {
        Replica replica = loaded(NONE, ON);
        sql("INSERT INTO $t VALUES (0, 'A'); DELETE FROM $t WHERE id = 1");
        trap(9);
        start(replica, "FULL").expect(422, "INVALID_KEY");
        assertThat(changes(cancel(replica))).startsWith("U0");
        sql("DELETE FROM $t WHERE id = 0");
        start(replica, "FULL").expect(422, "INVALID_KEY");
        liftTrap();

        assertThat(changes(replica.apply(run(replica, "FULL")))).hasSize(11).endsWith("U10", "D0", "D1");
    }

    @Test
    void theDeletesOfADamagedRunComeAgain() {
        Replica replica = loaded(COMPARE, ON);
        sql("DELETE FROM $t WHERE id = 1");
        start(replica, "DELTA").expect(201);
        start(replica, "DELTA").expect(201);
        STATE.execute("""
                UPDATE spill_frame SET checksum = checksum # 1
                WHERE run_id IN (SELECT id FROM run WHERE entity = ? AND number = 2)""", table);

        assertThat(sync(replica)).hasSize(10).endsWith("U10", "D1");
    }

    @Test
    void itNeedsAKey() {
        api.put("/entities/" + table, """
                {"connection":"%s","table":"%s_trap","delta":%s}""", connection, table, NONE).expect(201);

        assertThat(api.put("/subscriptions/" + table + "/reader", ON)
                        .expect(422, "INVALID_DEFINITION")
                        .detail())
                .contains("no key");
    }
}
