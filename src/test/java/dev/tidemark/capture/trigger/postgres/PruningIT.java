package dev.tidemark.capture.trigger.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.capture.CaptureMaintenance;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.support.Replica;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** The log keeps what somebody needs, and no more. */
class PruningIT extends TriggerTestBase {

    private static final String REPEAT = "{\"type\":\"REPEAT\"}";

    @Autowired
    private Subscriptions subscriptions;

    @Test
    void prunesWhatEverySubscriberHasReadEvenUnderAPublicationOfAllTables() throws SQLException {
        sql(TABLE + "; CREATE PUBLICATION " + name + " FOR ALL TABLES");
        define(ON_TABLE);
        Replica fast = forgetful("fast");
        Replica slow = forgetful("slow");

        try (Connection late = db.begin(here("INSERT INTO $.t VALUES (4, 'late')"))) {
            sql("UPDATE $.t SET v = 'x'");
            fast.sync();
            maintain("fast");
            maintain("slow");
            assertThat(loggedRows()).isEqualTo(3);

            slow.sync();
            late.commit();
        }
        maintain("slow");

        assertThat(loggedRows()).isOne();
        assertThat(sync(fast)).containsExactly("U4");
        sql("DROP PUBLICATION " + name);
    }

    @Test
    void anEmptyDeltaWritesNothingToTheSource() {
        Replica replica = follow(TABLE);
        // Leaves nothing for the service's own upkeep to write.
        maintain("reader");
        String versions = "SELECT string_agg(xmin::text, ' ' ORDER BY log) FROM tidemark_capture.hold WHERE entity = '"
                + name + "'";
        String before = db.string(versions);

        assertThat(sync(replica)).isEmpty();

        assertThat(db.string(versions)).isEqualTo(before);
    }

    @Test
    void aRepeatExpiresWithTheRetention() {
        sql(TABLE);
        define(ON_TABLE);
        Replica replica = forgetful("reader");
        sql("DELETE FROM $.t WHERE id = 1");
        replica.sync();

        maintain("reader");

        api.post(replica.path() + "/runs", REPEAT).expect(410, "EXPIRED");
        sql("DELETE FROM $.t WHERE id = 2");
        assertThat(sync(replica)).containsExactly("D2");
    }

    @Test
    void overTheLimitOnlyTheSubscriberThatLagsIsLost() {
        Replica reading = follow(TABLE);
        Replica lagging = loaded("lagging");
        sql("UPDATE $.t SET v = 'x'");
        maintain("lagging");
        assertThat(STATE.number("SELECT log_rows FROM subscription WHERE entity = ? AND subscriber = 'lagging'", name))
                .isEqualTo(3);
        reading.sync();

        // The service's own upkeep puts its limit back now and then, so this may take a second round.
        CaptureMaintenance strict = new PostgresTriggerCapture(
                new TriggerSettings(2, 1000, Duration.ofMillis(100), Duration.ofDays(7), false));
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            for (String subscriber : List.of("reader", "lagging")) {
                strict.maintain(subscriptions.captured(subscriptions.get(new SubscriptionId(name, subscriber))), null);
            }
            return loggedRows() == 0;
        });

        assertHeals(lagging, "log-limit");
        api.post(reading.path() + "/runs", REPEAT).expect(410, "EXPIRED");
        sql("DELETE FROM $.t WHERE id = 1");
        assertThat(sync(reading)).containsExactly("D1");
    }

    @Test
    void aStateDatabaseThatWentBackByOneRunHeals() {
        Replica replica = follow(TABLE);
        String backup = STATE.string("SELECT pointer_state FROM subscription WHERE entity = ?", name);
        sql("DELETE FROM $.t WHERE id = 1");
        replica.sync();
        maintain("reader");

        STATE.execute("UPDATE subscription SET pointer_state = ? WHERE entity = ?", backup, name);

        assertHeals(replica, "state database");
    }

    @Test
    void aPositionBehindThePruningHeals() {
        Replica replica = follow(TABLE);

        sql("DELETE FROM $.t WHERE id = 1");
        sql("UPDATE tidemark_capture.change_log SET pruned = pg_current_snapshot() WHERE name = '" + logName() + "'");

        assertHeals(replica, "pruned beyond");
    }

    /** It keeps nothing for a REPEAT. */
    private Replica forgetful(String subscriber) {
        api.put("/subscriptions/" + name + "/" + subscriber, "{\"retention\":\"0s\"}")
                .expect(201);
        return loaded(subscriber);
    }
}
