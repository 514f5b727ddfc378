package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.capture.Plan;
import dev.tidemark.subscription.SubscriptionId;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class DropRaceIT extends NumberedRows {
    @Autowired
    private Jobs jobs;

    @Autowired
    private Workers workers;

    @Test
    void triggersThatAreInstalledBehindAForcedDropAreRemoved() throws SQLException {
        api.put("/entities/" + entity, """
                {"connection":"%s","table":"%s","delta":{"method":"TRIGGER"}}""", connection, table).expect(201);
        subscribe("{}");
        Job late;
        try (Connection writer = db.begin("INSERT INTO " + table + " VALUES (1)")) {
            api.header("Prefer", "wait=0").post(reader + "/runs").expect(202);
            late = jobs.load(new Claim(new SubscriptionId(entity, "reader"), runId(1), 1, 1));
            api.delete(reader + "?force=true").expect(200);
            await().until(() -> api.get(reader).status() == 404 && !workers.holds(late.claim()));
        }

        assertThat(jobs.plan(late)).isInstanceOf(Plan.class);

        assertThat(db.strings("SELECT tgname FROM pg_trigger WHERE NOT tgisinternal"))
                .isEmpty();
        assertThat(db.string("SELECT to_regnamespace('tidemark_capture')")).isNull();
    }
}
