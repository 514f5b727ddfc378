package dev.tidemark.observability.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.recovery.Healing;
import dev.tidemark.engine.scheduling.CaptureUpkeep;
import dev.tidemark.support.ServiceTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class MetricsIT extends ServiceTest {
    @Test
    void countersAndGaugesFollowASubscriptionFromRegistrationToDrop() {
        String entity = entity("{\"method\": \"NUMERIC\", \"field\": \"id\"}");
        String subscription = "/subscriptions/" + entity + "/reader";
        api.put(subscription).expect(201);
        await().untilAsserted(() -> assertThat(scrape(entity)).containsEntry("rows_total", 0.0));

        int bytes = api.post(subscription + "/delta").expect(200).bytes().length;

        await().untilAsserted(() -> assertThat(scrape(entity))
                .containsEntry("rows_total", 3.0)
                .containsEntry("bytes_total", (double) bytes)
                .containsEntry("runs_total COMPLETE", 1.0)
                .containsEntry("run_duration_seconds_count", 1.0)
                .containsEntry("subscription_status ACTIVE", 1.0)
                .containsEntry("subscription_unconfirmed_runs", 1.0)
                .containsEntry("subscription_unconfirmed_rows", 3.0)
                .containsEntry("subscription_unconfirmed_bytes", (double) bytes)
                .doesNotContainKeys("source_log_rows", "target_failed"));
        assertThat(scrape(""))
                .containsEntry("state_up", 1.0)
                .hasEntrySatisfying("spill_bytes", size -> assertThat(size).isPositive());

        api.post(subscription + "/runs/1/ack").expect(200);
        api.post(subscription + "/pause").expect(200);
        assertThat(scrape(entity))
                .containsEntry("subscription_unconfirmed_runs", 0.0)
                .containsEntry("subscription_unconfirmed_age_seconds", 0.0)
                .containsEntry("subscription_status ACTIVE", 0.0)
                .containsEntry("subscription_status PAUSED", 1.0);

        api.delete(subscription).expect(200);
        await().untilAsserted(() -> assertThat(scrape(entity)).isEmpty());
    }

    @Test
    void agesComeFromTheSharedStateWhicheverInstanceRanTheRun() {
        String entity = entity("{\"method\": \"NONE\"}");
        api.post("/subscriptions/" + entity + "/reader/delta").expect(200);

        STATE.execute("UPDATE subscription SET last_success_at = now() - interval '2 h' WHERE entity = ?", entity);
        STATE.execute("UPDATE run SET ended_at = now() - interval '1 h' WHERE entity = ?", entity);

        assertThat(scrape(entity).get("subscription_last_success_age_seconds")).isBetween(7000.0, 8000.0);
        assertThat(scrape(entity).get("subscription_unconfirmed_age_seconds")).isBetween(3400.0, 4400.0);
    }

    @Test
    void aFailureIsCountedByItsCodeAndACancellationIsNone() {
        String entity = entity("{\"method\": \"NUMERIC\", \"field\": \"id\"}");
        String subscription = "/subscriptions/" + entity + "/reader";
        api.put(subscription).expect(201);
        db.execute("ALTER TABLE " + entity + " DROP COLUMN id");

        String code = api.post(subscription + "/runs").code();

        await().untilAsserted(() -> assertThat(scrape(entity))
                .containsEntry("run_failures_total " + code, 1.0)
                .containsEntry("runs_total FAILED", 1.0)
                .containsEntry("subscription_last_run_failed", 1.0));

        api.post(subscription + "/runs/1/cancel").expect(200);
        await().untilAsserted(() -> assertThat(scrape(entity))
                .containsEntry("runs_total CANCELLED", 1.0)
                .containsEntry("subscription_last_run_failed", 1.0)
                .doesNotContainKey("run_failures_total RUN_CANCELLED"));
    }

    @Test
    void aNeedForAReinitRaisesOneAlarm() {
        String entity = entity("{\"method\": \"TRIGGER\"}");
        String delta = "/subscriptions/" + entity + "/reader/delta?ack=auto";
        api.post(delta, "{\"onGap\": \"STOP\"}").expect(200);
        db.execute("ALTER TABLE " + entity + " DISABLE TRIGGER USER");

        await().untilAsserted(() -> api.post(delta).expect(409, "NEEDS_REINIT"));

        assertThat(scrape(entity))
                .containsEntry("subscription_status NEEDS_REINIT", 1.0)
                .containsEntry("subscription_last_run_failed", 0.0);
    }

    @Test
    void aHealIsCountedAndNamesItsReason(@Autowired Healing healing) {
        String entity = entity("{\"method\": \"NUMERIC\", \"field\": \"id\"}");
        String delta = "/subscriptions/" + entity + "/reader/delta?ack=auto";
        api.post(delta).expect(200);

        healing.reportGap(new SubscriptionId(entity, "reader"), "The source was restored.");
        assertThat(scrape(entity))
                .containsEntry("subscription_reload_pending", 1.0)
                .containsEntry("subscription_recent_gaps", 1.0);
        api.post(delta).expect(200);

        await().untilAsserted(() -> assertThat(scrape(entity))
                .containsEntry("heals_total", 1.0)
                .containsEntry("subscription_reload_pending", 0.0)
                .containsKey("subscription_last_heal_timestamp_seconds The source was restored."));
    }

    @Test
    void aGuardsHoldShowsUntilARunClearsIt() throws SQLException {
        String entity = entity("{\"method\": \"NUMERIC\", \"field\": \"id\"}");
        String delta = "/subscriptions/" + entity + "/reader/delta?ack=auto";
        api.post(delta).expect(200);

        try (Connection open = db.begin("INSERT INTO " + entity + " VALUES (4)")) {
            db.execute("INSERT INTO " + entity + " VALUES (5)");
            api.post(delta).expect(200);
            await().untilAsserted(() -> assertThat(scrape(entity))
                    .containsEntry("subscription_guard_held", 1.0)
                    .containsEntry("guard_holds_total", 1.0));
            open.commit();
        }
        api.post(delta).expect(200);

        assertThat(scrape(entity)).containsEntry("subscription_guard_held", 0.0);
    }

    @Test
    void aDayThatHasNotEndedIsNoHoldToAlarmAbout() {
        String entity = unique("daily");
        String subscription = "/subscriptions/" + entity + "/reader";
        db.execute("CREATE TABLE " + entity + " (id int PRIMARY KEY, day date)");
        api.put("/entities/" + entity, """
                {"connection": "%s", "table": "%s", "delta": {"method": "CALDAY", "field": "day", "safetyUpper": 0}}
                """, connection, entity).expect(201);
        api.put(subscription).expect(201);

        // Another session's transaction, or midnight, may be what holds a run.
        await().untilAsserted(() -> {
            assertThat(api.post(subscription + "/runs").text("/heldBy")).contains("has not ended");
            assertThat(scrape(entity)).containsEntry("subscription_guard_held", 0.0);
        });
    }

    @Test
    void theChangeLogsSizeIsReportedWhileItsSourceIsDown(@Autowired CaptureUpkeep upkeep) {
        String entity = entity("{\"method\": \"TRIGGER\"}");
        api.post("/subscriptions/" + entity + "/reader/delta").expect(200);
        db.execute("DELETE FROM " + entity);
        upkeep.maintain(new SubscriptionId(entity, "reader"));

        db.refuseConnections();
        try {
            assertThat(scrape(entity)).containsKey("source_log_rows");
            assertThat(scrape(entity).get("source_log_bytes")).isPositive();
        } finally {
            db.allowConnections();
            // The pool still holds connections that were cut.
            connection = connection(db);
        }
    }

    @Test
    void aStateDatabaseThatDoesNotAnswerIsReportedAndFailsNoScrape() throws SQLException {
        try (Connection blocker = STATE.begin("LOCK TABLE spill_package")) {
            assertThat(scrape("")).containsEntry("state_up", 0.0).doesNotContainKey("spill_bytes");
            blocker.rollback();
        }

        assertThat(scrape("")).containsEntry("state_up", 1.0);
    }

    @Test
    void theManualExplainsEveryMetric() throws IOException {
        api.post("/subscriptions/" + entity("{\"method\": \"NONE\"}") + "/reader/delta")
                .expect(200);
        String page = Files.readString(Path.of("docs/monitoring.md"));

        assertThat(exposition())
                .filteredOn(line -> line.startsWith("# TYPE tidemark_"))
                .map(line -> line.split(" ")[2].replaceFirst("_max$", ""))
                .hasSizeGreaterThan(15)
                .allSatisfy(name -> assertThat(page).contains("`" + name + "`"));
    }

    private String entity(String delta) {
        String name = unique("metered");
        db.execute("CREATE TABLE " + name + " (id int PRIMARY KEY, note text); INSERT INTO " + name
                + " VALUES (1), (2), (3)");
        api.put(
                        "/entities/" + name,
                        "{\"connection\": \"%s\", \"table\": \"%s\", \"delta\": %s}",
                        connection,
                        name,
                        delta)
                .expect(201);
        return name;
    }

    /** The entity's samples, or with "" those without labels. A status, code or reason follows the name. */
    private Map<String, Double> scrape(String entity) {
        Pattern sample = Pattern.compile("tidemark_(\\w+)(\\{.*})? (\\S+)");
        Map<String, Double> samples = new HashMap<>();
        for (String line : exposition()) {
            Matcher parts = sample.matcher(line);
            if (parts.matches() && label(parts.group(2), "entity").equals(entity)) {
                String name = parts.group(1) + " " + label(parts.group(2), "(?:status|code|reason)");
                samples.put(name.strip(), Double.valueOf(parts.group(3)));
            }
        }
        return samples;
    }

    private static String label(@Nullable String labels, String name) {
        Matcher label = Pattern.compile(name + "=\"([^\"]*)").matcher(String.valueOf(labels));
        return label.find() ? label.group(1) : "";
    }

    private List<String> exposition() {
        return api.root().get("/actuator/prometheus").expect(200).lines();
    }
}
