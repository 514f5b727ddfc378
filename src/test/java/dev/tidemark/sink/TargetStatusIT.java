package dev.tidemark.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.sink.postgres.WarehouseHeartbeat;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** A target is CURRENT only when it holds what the source does. */
class TargetStatusIT extends TargetTest {
    @Autowired
    private WarehouseHeartbeat heartbeat;

    @Test
    void aTargetIsStaleWhileItsSubscriptionDoesNotFollowTheSource() {
        Feed feed = mirrored();
        assertStale(feed, "NOT_LOADED");
        assertThat(feed.target().hasNonNull("asOf")).isFalse();
        feed.load();
        Instant loaded = asOf(feed);

        api.post(feed.path + "/pause").expect(200);
        assertStale(feed, "SUBSCRIPTION_PAUSED");
        api.post(feed.path + "/resume").expect(200);

        feed.change("ALTER TABLE %s RENAME TO %s_away");
        api.post(feed.path + "/runs");
        assertStale(feed, "RUN_FAILED");
        assertThat(asOf(feed)).isEqualTo(loaded);

        feed.change("ALTER TABLE %s_away RENAME TO %s").load();
        assertThat(asOf(feed)).isAfter(loaded);

        api.post(feed.path + "/reinit").expect(200);
        assertStale(feed, "NOT_LOADED");
    }

    @Test
    void anApplyIsNotDoneWhileARunIsBeingRead() throws SQLException {
        Feed feed = mirrored();
        feed.load();
        feed.change("INSERT INTO %s VALUES (1)");
        try (Connection blocker = db.begin("LOCK TABLE " + feed.name)) {
            api.header("Prefer", "wait=0").post(feed.path + "/runs").expect(202);
            assertThat(api.header("Prefer", "wait=1")
                            .post(feed.path + "/target/apply")
                            .expect(202)
                            .text("/status"))
                    .isEqualTo("BEHIND");
            blocker.rollback();
        }
        feed.apply().expect(200);
        assertThat(lines(dwh, "TABLE " + feed.name)).containsExactly("1");
    }

    @Test
    void anEmptyRunCountsAsAppliedThoughTheTargetIsNotAsked() throws SQLException {
        Feed feed = mirrored();
        feed.load();
        try (Connection blocker = dwh.begin("LOCK TABLE tidemark_applied")) {
            long run = feed.run("DELTA");
            assertThat(feed.target().get("appliedRun").asLong()).isEqualTo(run);
            assertThat(feed.target().get("status").asString()).isEqualTo("CURRENT");
            blocker.rollback();
        }
    }

    @Test
    void aTargetIsItsSubscriptionsOnlyReader() {
        Feed feed = mirrored();
        api.post(feed.path + "/delta").expect(409);
        api.delete(feed.path + "/target").expect(200);
        api.post(feed.path + "/delta").expect(200);
    }

    @Test
    void anIdleInstallationShowsThatItIsAlive() {
        Feed feed = mirrored();
        String ours = " table_name = '" + feed.name + "'";
        dwh.execute("UPDATE tidemark_heartbeats SET seen_at = now() - interval '100 seconds' WHERE" + ours);
        heartbeat.beatAll();
        await().until(() ->
                dwh.number("SELECT count(*) FROM tidemark_heartbeats WHERE seen_at > now() - interval '1 minute' AND"
                                + ours)
                        == 1);
    }

    private Feed mirrored() {
        Feed feed = feed("id int PRIMARY KEY", "\"delta\":{\"method\":\"COMPARE\"}", "{}");
        feed.putTarget("{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"%s\"}", warehouse, feed.name)
                .expect(201);
        return feed;
    }

    private static void assertStale(Feed feed, String code) {
        String detail = feed.apply().expect(409, code).detail();
        assertThat(feed.target().get("status").asString()).isEqualTo("STALE");
        assertThat(feed.target().get("waitingFor").asString()).isEqualTo(detail);
    }

    private static Instant asOf(Feed feed) {
        return Instant.parse(feed.target().get("asOf").asString());
    }
}
