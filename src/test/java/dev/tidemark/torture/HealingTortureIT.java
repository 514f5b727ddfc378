package dev.tidemark.torture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Mishaps, each with a fault on its heels, and nobody on call: the readers only follow their loop, and the mirrors their
 * schedule. A round gives no subscription more than the three gaps that may heal in a day, so each round has its own.
 */
@Tag("slow")
class HealingTortureIT {
    private static final int ROUNDS = Integer.getInteger("tidemark.torture.rounds", 1);
    private static final long SEED = Long.getLong("tidemark.torture.seed", 1);

    private final Random random = new Random(SEED);

    @Test
    void readersAndMirrorsComeToEqualTheSourceByThemselves() throws IOException {
        try (Cluster cluster = new Cluster()) {
            try {
                for (int round = 1; round <= ROUNDS; round++) {
                    torture(cluster, round);
                }
                assertThat(cluster.incidents()).isEmpty();
            } finally {
                cluster.saveLogs(Path.of("target", "torture", "healing"));
            }
        }
    }

    private void torture(Cluster cluster, int round) throws IOException {
        Feed triggered = new Feed("triggered" + round, "stock", "\"method\":\"TRIGGER\"");
        Feed stamped = new Feed("stamped" + round, "prices", "\"method\":\"TIMESTAMP\",\"field\":\"changed\"");
        String counter = "\"method\":\"NUMERIC\",\"field\":\"id\"";
        List<Feed> feeds = List.of(
                triggered,
                stamped,
                // With a retyped column and a restore, two lost triggers would be a gap too many for one table.
                new Feed("priced" + round, "prices", triggered.delta()),
                new Feed("logged" + round, "events", "\"method\":\"LOG\""),
                new Feed("compared" + round, "stock", "\"method\":\"COMPARE\""),
                new Feed("counted" + round, "events", counter),
                // A comparison would hide a reset that goes unnoticed.
                new Feed("uncompared" + round, "events", counter + ",\"reconcile\":false"));
        // After a restore, the first catches up from the spill, and the second has expired.
        List<Mirror> mirrors = List.of(new Mirror(triggered, "72h"), new Mirror(stamped, "0"));
        List<Mishap> mishaps = new ArrayList<>(List.of(Mishap.values()));
        Collections.shuffle(mishaps, random);
        Iterator<Fault> faults = Fault.schedule(mishaps.size(), random).iterator();

        try (Workload workload = new Workload(cluster, "round" + round, feeds, 100, true, random);
                Books books = new Books(workload)) {
            mirrors.forEach(mirror -> mirror.define(cluster.services.get(0).api()));
            workload.write(Writer.FIRST_ROWS);
            settle(workload, mirrors, books, "the start");
            for (Mishap mishap : mishaps) {
                Fault fault = faults.next();
                workload.resume();
                System.out.printf("%tT %s, then %s%n", LocalTime.now(ZoneOffset.UTC), mishap, fault);
                mishap.strike(workload, () -> settle(workload, mirrors, books, "a backup"));
                fault.strike(cluster, random);
                // The load after the next mishap would cover up what this one has lost.
                settle(workload, mirrors, books, mishap + " and " + fault);
            }
            books.assertAlwaysBalanced();
            SoftAssertions.assertSoftly(softly -> feeds.forEach(feed ->
                    softly.assertThat(workload.judge(feed)).as(feed.entity()).isEmpty()));
            Api api = cluster.keepRunning(1).api();
            mirrors.forEach(
                    mirror -> api.delete(mirror.subscription() + "?force=true").expect(200));
            api.delete(books.path()).expect(200);
        }
    }

    private static void settle(Workload workload, List<Mirror> mirrors, Books books, String after) {
        Cluster cluster = workload.cluster;
        workload.restWriters();
        workload.awaitANewRunOfEach(after);
        await("copies after " + after)
                .atMost(Cluster.PATIENCE)
                .pollInterval(Duration.ofMillis(300))
                .failFast(() -> assertThat(cluster.stoppedSubscriptions()).isEmpty())
                .untilAsserted(() -> {
                    for (Feed feed : workload.feeds) {
                        assertHolds(feed.subscription(), feed.history().rows(), workload, feed);
                    }
                    books.assertReplicated();
                    for (Mirror mirror : mirrors) {
                        List<JsonNode> rows = rows(cluster.source.jdbc(Cluster.WAREHOUSE), mirror.table());
                        assertHolds(mirror.table(), rows, workload, mirror.feed());
                    }
                });
    }

    /** A mirror keeps a column that has left the source. Times are spelt in two ways, and the token stands for them. */
    private static void assertHolds(String name, List<JsonNode> copy, Workload workload, Feed feed) {
        List<JsonNode> source = rows(workload.cluster.source.jdbc(), workload.schema + "." + feed.table());
        Set<String> columns = new HashSet<>(source.get(0).propertyNames());
        columns.remove("changed");
        Set<JsonNode> wanted = project(source, columns);
        Set<JsonNode> held = project(copy, columns);

        assertThat(wanted.stream().filter(row -> !held.contains(row)).limit(5))
                .as("rows that %s lacks", name)
                .isEmpty();
        assertThat(held.stream().filter(row -> !wanted.contains(row)).limit(5))
                .as("stale rows of %s", name)
                .isEmpty();
    }

    private static Set<JsonNode> project(List<JsonNode> rows, Set<String> columns) {
        return rows.stream()
                .map(row -> ((ObjectNode) row.deepCopy()).retain(columns))
                .collect(Collectors.toSet());
    }

    private static List<JsonNode> rows(JdbcClient database, String table) {
        return database.sql("SELECT to_json(t) FROM " + table + " t")
                .query((row, index) -> Response.parse(row.getString(1)))
                .list();
    }
}
