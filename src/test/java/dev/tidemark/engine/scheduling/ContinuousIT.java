package dev.tidemark.engine.scheduling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.sink.TargetTest;
import dev.tidemark.store.journal.Feed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;

/** A continuous schedule also fires by the clock. That firing is put far off here, so that only a change can start a run. */
class ContinuousIT extends TargetTest {
    private static final String CONTINUOUS = "{\"schedule\":{\"continuous\":true}}";

    @Autowired
    private JdbcClient state;

    @Autowired
    private Dispatcher dispatcher;

    @ParameterizedTest
    @ValueSource(strings = {TRIGGER, LOG})
    void eachChangeStartsARunButNoneWhilePaused(String delta) {
        Feed feed = mirrored(delta);
        for (int id = 1; id <= 3; id++) {
            putOffFiring(feed);
            feed.change("INSERT INTO %s VALUES (" + id + ")").awaitApplied(id + 1);
        }
        assertThat(listed(feed.path + "/runs", "rows")).containsExactly("1", "1", "1", "0");
        assertThat(api.get(feed.path).text("/schedule/continuous")).isEqualTo("true");
        assertThat(api.root()
                        .get("/monitor/" + feed.name + "/" + feed.name)
                        .expect(200)
                        .body())
                .contains("continuous,");

        api.post(feed.path + "/pause").expect(200);
        putOffFiring(feed);
        feed.change("INSERT INTO %s VALUES (4)");
        assertThat(dispatcher.fireEarly(id(feed))).isEmpty();
        api.get(feed.path + "/runs/5").expect(404);

        api.post(feed.path + "/resume").expect(200);
        feed.awaitApplied(5);
        assertThat(dwh.number("SELECT count(*) FROM " + feed.name)).isEqualTo(4);
    }

    @Test
    void aFailedRunWaitsForTheFiringAndThenTheWatchGoesOn() {
        Feed feed = mirrored(TRIGGER);
        putOffFiring(feed);
        feed.change("BEGIN; INSERT INTO %s VALUES (1); ALTER TABLE %s RENAME id TO gone; COMMIT");
        await().until(() ->
                api.get(feed.path + "/runs/2").json().path("status").asString().equals("FAILED"));

        assertThat(dispatcher.fireEarly(id(feed))).isEmpty();
        assertThat(api.get(feed.path + "/runs/2").text("/status")).isEqualTo("FAILED");

        feed.change("ALTER TABLE %s RENAME gone TO id");
        state.sql("UPDATE subscription SET next_run_at = now() WHERE entity = ?")
                .param(feed.name)
                .update();
        feed.awaitApplied(2);
        putOffFiring(feed);
        feed.change("INSERT INTO %s VALUES (2)");
        await().until(() -> dwh.number("SELECT count(*) FROM " + feed.name) == 2);
    }

    @Test
    void unconfirmedRunsWidenTheSpacing() {
        Feed feed = feed("id int PRIMARY KEY");
        for (int id = 1; id <= 3; id++) {
            feed.change("INSERT INTO %s VALUES (" + id + ")").run("DELTA");
        }
        // The last run's end is put ahead, where a slow test cannot catch up with it.
        state.sql(
                        "UPDATE subscription SET settings_json = (settings_json::jsonb || ?::jsonb)::text, last_success_at = now() + interval '1 hour' WHERE entity = ?")
                .params(CONTINUOUS, feed.name)
                .update();

        assertThat(dispatcher.fireEarly(id(feed))).contains(Dispatcher.SPACING.multipliedBy(3));
    }

    @Test
    void needsAMethodThatSeesChangesAndStandsAlone() {
        Feed feed = feed("id int PRIMARY KEY", "\"delta\":{\"method\":\"COMPARE\"}", "{}");
        assertThat(api.put(feed.path, CONTINUOUS).expect(422).detail()).contains("LOG or TRIGGER");
        api.put(feed.path, "{\"schedule\":{\"continuous\":true,\"every\":\"5s\"}}")
                .expect(400);
        api.put(feed.path, "{\"schedule\":{\"continuous\":false}}").expect(400);
    }

    private Feed mirrored(String delta) {
        Feed feed = feed("id int PRIMARY KEY", delta, CONTINUOUS);
        feed.putTarget("{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"%s\"}", warehouse, feed.name)
                .expect(201);
        feed.awaitApplied(1);

        return feed;
    }

    private void putOffFiring(Feed feed) {
        state.sql("UPDATE subscription SET next_run_at = now() + interval '1 day' WHERE entity = ?")
                .param(feed.name)
                .update();
    }

    private static SubscriptionId id(Feed feed) {
        return new SubscriptionId(feed.name, feed.name);
    }
}
