package dev.tidemark.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.sink.TargetGroups;
import dev.tidemark.sink.TargetTest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;

/** A replication of two tables into a catalog without transactions. */
@Tag("slow")
class InstantTagsIT extends TargetTest {
    @Autowired
    private Lakes lakes;

    @Autowired
    private TargetGroups groups;

    @Autowired
    private ReplicatedTables tables;

    private TestRestCatalog rest;
    private TestLake lake;
    private String name;
    private String path;

    @BeforeEach
    void replicate(@TempDir Path folder) throws IOException {
        rest = new TestRestCatalog();
        lake = new TestLake(lakes.get(connection(rest.lakeIn(folder))));
        name = unique("r");
        path = "/replications/" + name;
        db.execute(
                "CREATE TABLE %1$s_a (id int PRIMARY KEY); CREATE TABLE %1$s_b (id int PRIMARY KEY)".formatted(name));
        api.put(path, """
                {"connection":"%s","tables":["public.%s_*"],"method":"TRIGGER",
                 "target":{"kind":"ICEBERG","connection":"%s","schema":"shop"}}""", connection, name, lake.lake().name()).expect(201);
        run();
    }

    @AfterEach
    void drop() {
        api.delete(path).expect(200);
        rest.close();
    }

    @Test
    void theNextRunMakesUpForTagsThatFailed() {
        db.execute("INSERT INTO %1$s_a VALUES (1); INSERT INTO %1$s_b VALUES (1)".formatted(name));
        rest.refusesTagsOf.set(name + "_b");
        api.header("Prefer", "wait=120").post(path + "/runs");
        assertThat(api.get(path).text("/error/code")).startsWith("TARGET_");
        rest.refusesTagsOf.set("");

        run();

        String tag = newestTag("_a");
        for (String suffix : List.of("_a", "_b")) {
            Table table = lake.table(name + suffix);
            assertThat(table.refs()).containsKey(tag);
            assertThat(table.snapshot(tag).summary()).containsEntry("total-records", "1");
        }
        assertThat(api.get(path).text("/consistent")).isEqualTo("false");
        assertThat(api.get(path).text("/inconsistency")).contains("tag").doesNotContain("PostgreSQL");
        run();
        assertThat(newestTag("_a")).isEqualTo(tag);
    }

    @Test
    void aQuietTableIsTaggedTooAndItsTagLastsAsLong() {
        String lost = newestTag("_a");
        lake.change(
                name + "_a", table -> table.manageSnapshots().removeTag(lost).commit());
        List<TargetGroups.GroupedTable> both = tables.of(name).stream()
                .map(table -> new TargetGroups.GroupedTable(table.subscription(), table.sealedRun(), false))
                .toList();

        groups.apply(both.subList(0, 1), both.subList(1, 2));

        assertThat(newestTag("_b")).isEqualTo(newestTag("_a")).isNotEqualTo(lost);
        SnapshotRef tag = lake.table(name + "_b").refs().get(newestTag("_b"));
        assertThat(tag.maxRefAgeMs()).isGreaterThan(Duration.ofDays(1).toMillis());
    }

    @Test
    void theOldestTagsGoBeyondTheLimitButNotAUsersOwn() {
        for (String suffix : List.of("_a", "_b")) {
            lake.change(name + suffix, table -> {
                long snapshot = table.currentSnapshot().snapshotId();
                ManageSnapshots tags = table.manageSnapshots().createTag("tidemark_0_mine", snapshot);
                IntStream.range(100, 250).forEach(n -> tags.createTag("tidemark_20000101_000000_" + n, snapshot));
                tags.commit();
            });
        }
        db.execute("INSERT INTO " + name + "_a VALUES (1)");

        run();

        assertThat(lake.table(name + "_b").refs())
                .hasSize(102)
                .containsKeys("main", "tidemark_0_mine", "tidemark_20000101_000000_152", newestTag("_a"));
    }

    @Test
    void theTagOnWhichAQueryMayHaveBegunLatelyStaysBeyondTheLimit() {
        IcebergSettings two = new IcebergSettings(Duration.ofDays(1), 2, Duration.ofMinutes(10));
        NavigableSet<String> tags = new TreeSet<>(List.of(
                "tidemark_20300101_000000_000", "tidemark_20300101_000100_000", "tidemark_20300101_002000_000"));

        assertThat(InstantTags.oldestToKeep(tags, two, Instant.parse("2030-01-01T00:25:00Z")))
                .isEqualTo("tidemark_20300101_000100_000");
        assertThat(InstantTags.oldestToKeep(tags, two, Instant.parse("2030-01-01T09:00:00Z")))
                .isEqualTo(tags.last());
    }

    private void run() {
        api.header("Prefer", "wait=120").post(path + "/runs").expect(201);
    }

    private String newestTag(String suffix) {
        return Collections.max(lake.table(name + suffix).refs().keySet());
    }
}
