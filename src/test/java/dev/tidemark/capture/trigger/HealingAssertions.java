package dev.tidemark.capture.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Api;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;

/** What a reader sees when its subscription heals. */
public final class HealingAssertions {

    private HealingAssertions() {}

    /** The next delta is a load that replaces, and gives a reason with this pattern. It is applied and confirmed. */
    public static void assertLoadsAgain(Api api, Replica replica, String reason) {
        Response load = api.post(replica.path() + "/delta").expect(200);
        String run = replica.path() + "/runs/" + load.run();
        assertThat(load.header("Tidemark-Replace")).isEqualTo("true");
        assertThat(api.get(run).text("/healed")).containsPattern(reason).doesNotContain("reinit");
        replica.apply(load);
        api.post(run + "/ack").expect(200);
    }

    /** The next delta fails with this cause, and the subscription has not given up its position. */
    public static void assertFailsForNow(Api api, Replica replica, String cause) {
        assertThat(api.post(replica.path() + "/delta")
                        .expect(422, "SOURCE_ERROR")
                        .detail())
                .contains(cause);
        assertThat(api.get(replica.path()).text("/status")).isNotEqualTo("NEEDS_REINIT");
    }
}
