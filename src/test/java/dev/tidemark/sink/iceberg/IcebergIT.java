package dev.tidemark.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.sink.Ancestry;
import dev.tidemark.sink.TargetTest;
import dev.tidemark.sink.iceberg.files.TableEdit;
import dev.tidemark.sink.iceberg.lake.StagedTable;
import dev.tidemark.sink.iceberg.lake.TableSigns;
import dev.tidemark.source.ConnectionSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.util.FileSystemUtils;

@Tag("slow")
class IcebergIT extends TargetTest {
    private static final String COLUMNS = "id int PRIMARY KEY, v text";
    private static final String TWO_ROWS = "INSERT INTO %s VALUES (1, 'a'), (2, 'b')";

    @Autowired
    private Lakes lakes;

    @Autowired
    private TableUpkeep upkeep;

    private Path folder;
    private TestLake lake;

    @BeforeAll
    void openLake(@TempDir Path temporary) {
        folder = temporary;
        lake = new TestLake(lakes.get(connection(ConnectionSettings.lake("file://" + folder))));
    }

    @Test
    void aRunIsOneSnapshotWithPositionDeletesAndOpensOnlyTheFilesOfItsKeys() throws IOException {
        Feed feed = loaded(
                COLUMNS,
                "INSERT INTO %s SELECT n, 'a' FROM generate_series(1, 20) n",
                "\"partitionBy\":[\"truncate(10, id)\"]");
        List<Path> others = new ArrayList<>();
        lake.table(feed.name)
                .newScan()
                .filter(Expressions.greaterThanOrEqual("id", 10))
                .planFiles()
                .forEach(task -> others.add(Path.of(URI.create(task.file().location()))));
        assertThat(others).hasSize(2);
        for (Path other : others) {
            Files.move(other, Path.of(other + ".away"));
        }
        long before = lake.table(feed.name).currentSnapshot().snapshotId();

        feed.change("UPDATE %s SET v = 'b' WHERE id = 1; DELETE FROM %s WHERE id = 2")
                .load();

        Snapshot snapshot = SnapshotUtil.snapshotAfter(lake.table(feed.name), before);
        assertThat(snapshot.summary())
                .containsEntry("tidemark.run", "2")
                .containsEntry("total-position-deletes", "2")
                .containsEntry("total-equality-deletes", "0");
        for (Path other : others) {
            Files.move(Path.of(other + ".away"), other);
        }
        assertThat(lake.rows(feed.name, "id", "v")).hasSize(19).contains("1 b").doesNotContain("1 a", "2 a");
        assertThat(Path.of(URI.create(feed.target().get("metadataLocation").asString())))
                .exists();
    }

    @Test
    void aLoadOfSeveralSplitsIsWrittenInKeyOrder() {
        Feed feed = feed("id int PRIMARY KEY, day date", TRIGGER, "{\"packageRows\":5000}")
                .change("INSERT INTO %s SELECT generate_series(1, 210000); INSERT INTO %s VALUES (210001, 'infinity')")
                .change("ANALYZE %s");
        feed.putTarget(lake.definition(feed.name, "")).expect(201);

        feed.load();

        Table table = lake.table(feed.name);
        List<List<Integer>> files = new ArrayList<>();
        TableEdit.filesOf(table, List.of()).forEach(file -> {
            List<Integer> keys = new ArrayList<>();
            file.read(table.schema(), (row, position) -> keys.add(row.get(0, Integer.class)));
            files.add(keys);
        });
        files.sort(Comparator.comparing(keys -> keys.get(0)));
        assertThat(files.stream().flatMap(List::stream).mapToInt(key -> key).toArray())
                .isEqualTo(IntStream.rangeClosed(1, 210_001).toArray());
        assertThat(lake.storedValues(feed.name, "_unfit")).containsExactly("{\"day\":\"infinity\"}");
    }

    @Test
    void copyWritesNoDeleteFilesAndManyPartitionsGetOneFileEach() {
        Feed feed = loaded(
                COLUMNS,
                "INSERT INTO %s SELECT n, mod(n, 50) FROM generate_series(1, 500) n",
                "\"write\":\"COPY\",\"partitionBy\":[\"V\"]");
        assertThat(lake.total(feed.name, "data-files")).isEqualTo(50);

        feed.change("UPDATE %s SET v = '2' WHERE id = 1").load();

        assertThat(lake.total(feed.name, "delete-files")).isZero();
        assertEqualsSource(feed);
    }

    @Test
    void whatATypeCannotHoldIsKeptAsJsonEvenInAKey() {
        Feed feed = loaded(
                "day date, n numeric, d numeric(5,2), a int[], PRIMARY KEY (day, n)",
                "INSERT INTO %s VALUES ('infinity', 1.0, 'NaN', '{{1},{2}}'), ('-infinity', 1.0, 1, '{1,NULL}')",
                "");
        assertThat(lake.rows(feed.name, "day", "n", "d", "a", "_unfit"))
                .containsExactly(
                        "- 1.0 - - {\"day\":\"infinity\",\"d\":\"NaN\",\"a\":[[1],[2]]}",
                        "- 1.0 1.00 [1, null] {\"day\":\"-infinity\"}");

        feed.change("UPDATE %s SET n = 1.00, d = 2, a = '{}' WHERE day = 'infinity'")
                .load();

        assertThat(lake.rows(feed.name, "n", "d", "_unfit"))
                .containsExactly("1.0 1.00 {\"day\":\"-infinity\"}", "1.00 2.00 {\"day\":\"infinity\"}");
    }

    @Test
    void aDeltaFindsCompositeUuidKeysInAFileOfSeveralRowGroups() {
        Feed feed = feed("id uuid, n int, v text, PRIMARY KEY (id, n)")
                .change(
                        "INSERT INTO %s SELECT md5(mod(n, 20)::text)::uuid, -n, 'a' FROM generate_series(1, 40) n ORDER BY 1");
        feed.putTarget(lake.definition(feed.name, "")).expect(201);
        lake.change(
                feed.name,
                table -> table.updateProperties()
                        .set("write.parquet.row-group-size-bytes", "100")
                        .commit());
        feed.load();
        assertThat(lake.table(feed.name).newScan().planFiles())
                .singleElement()
                .satisfies(task -> assertThat(task.file().splitOffsets()).hasSizeGreaterThan(4));

        feed.change("UPDATE %s SET v = 'b' WHERE n = -1; DELETE FROM %s WHERE n = -2")
                .load();

        assertThat(lake.rows(feed.name, "id", "n", "v"))
                .containsExactlyInAnyOrderElementsOf(lines(db, "SELECT id, n, v FROM " + feed.name));
    }

    @Test
    void aKeyOfZeroIsTheSameWithEitherSign() {
        Feed feed = loaded("id float8 PRIMARY KEY, v text", "INSERT INTO %s VALUES (0, 'a'), ('NaN', 'a')", "");

        full(
                feed.change("UPDATE %s SET id = -id, v = 'b'"),
                "\"filters\":[{\"field\":\"v\",\"op\":\"EQ\",\"value\":\"b\"}]");

        assertThat(lake.rows(feed.name, "id", "v")).containsExactly("-0.0 b", "NaN b");
    }

    @Test
    void columnsAreAddedWidenedAndRenamedByTheirIds() {
        Feed feed = loaded(COLUMNS, TWO_ROWS, "");
        Schema first = lake.table(feed.name).schema();

        feed.change("ALTER TABLE %s ALTER id TYPE bigint; ALTER TABLE %s RENAME v TO w")
                .load();
        feed.change("ALTER TABLE %s ADD x int").load();
        feed.change("UPDATE %s SET x = 7 WHERE id = 1").load();

        Schema last = lake.table(feed.name).schema();
        assertThat(last.columns()).extracting(Types.NestedField::name).containsExactly("id", "w", "x");
        assertThat(last.findType(first.findField("id").fieldId())).isEqualTo(Types.LongType.get());
        assertThat(last.findColumnName(first.findField("v").fieldId())).isEqualTo("w");
        feed.change("ALTER TABLE %s ALTER x TYPE text USING x || '!'").load();
        assertThat(lake.rows(feed.name, "id", "w", "x")).containsExactly("1 a 7!", "2 b -");
    }

    @Test
    void appendAddsOnlyWhatARereadBringsAnew() {
        Feed feed = loaded(COLUMNS, TWO_ROWS, "\"mode\":\"APPEND\"");
        feed.change("UPDATE %s SET v = 'c' WHERE id = 1; DELETE FROM %s WHERE id = 2")
                .load();
        feed.change("INSERT INTO %s VALUES (3, 'd')");

        full(feed, "\"filters\":[{\"field\":\"id\",\"op\":\"GE\",\"value\":1}]");

        assertThat(lake.rows(feed.name, "id", "v")).containsExactly("1 a", "1 c", "2 b", "3 d");
    }

    @Test
    void aFullRunOfSomeColumnsKeepsTheOthers() {
        Feed feed = loaded(COLUMNS + ", w text", "INSERT INTO %s VALUES (1, 'a', 'x')", "");

        full(feed.change("UPDATE %s SET v = 'b', w = 'y'"), "\"columns\":[\"id\",\"v\"]");

        assertThat(lake.rows(feed.name, "id", "v", "w")).containsExactly("1 b x");
    }

    @Test
    void historyClosesAndOpensOnlyWhatDiffers() {
        Feed feed = loaded(COLUMNS, TWO_ROWS + ", (3, 'c'), (4, 'd')", "\"mode\":\"HISTORY\"");
        feed.change("UPDATE %s SET v = 'a2' WHERE id = 1; DELETE FROM %s WHERE id = 2; UPDATE %s SET v = v")
                .load();
        feed.change("DELETE FROM %s WHERE id = 3; INSERT INTO %s VALUES (2, 'b2')")
                .load("FULL");

        List<String> times =
                lake.rows(feed.name, "valid_from").stream().distinct().toList();
        assertThat(lake.rows(feed.name, "id", "v", "valid_from", "valid_to"))
                .map(row -> row.replace(times.get(0), "t0")
                        .replace(times.get(1), "t1")
                        .replace(times.get(2), "t2"))
                .containsExactly("1 a t0 t1", "1 a2 t1 -", "2 b t0 t1", "2 b2 t2 -", "3 c t0 t2", "4 d t0 -");
    }

    @Test
    void smallDeltasAreCompacted() {
        Feed feed = loaded(COLUMNS, "INSERT INTO %s SELECT n, 'a' FROM generate_series(1, 50) n", "");
        for (int id = 1; id <= 10; id++) {
            feed.change("UPDATE %s SET v = 'b' WHERE id = " + id).load();
        }
        feed.apply().expect(200);

        assertThat(lake.total(feed.name, "data-files")).isLessThan(6);
        assertThat(lake.total(feed.name, "position-deletes")).isLessThan(6);
        assertEqualsSource(feed);
    }

    @Test
    void aSweepRemovesOnlyOurUnusedFilesAndStopsAStalledWriter() throws IOException {
        Feed feed = loaded(COLUMNS, TWO_ROWS, "");
        StagedTable stalled = new StagedTable(
                TestLake.name(feed.name),
                lake.lake().catalog().tables().loadTable(TestLake.name(feed.name)),
                lake.lake().io());
        SnapshotBookmarks.write(
                stalled.table(), SnapshotBookmarks.read(stalled.table()).orElseThrow());
        Path ours = Path.of(URI.create(stalled.table().currentSnapshot().manifestListLocation()));
        Path foreign = Files.writeString(lake.folder(feed.name).resolve("data/spark-1.parquet"), "");

        upkeep.sweepSoon(lake.table(feed.name));
        feed.apply().expect(200);

        assertThat(ours).doesNotExist();
        assertThat(foreign).exists();
        assertThatThrownBy(() -> lake.lake().catalog().publish(List.of(stalled)))
                .isInstanceOf(CommitFailedException.class);
        assertEqualsSource(feed);
    }

    @Test
    void snapshotsExpireWithTheirFilesButNotTheOneThatWasJustReplaced() {
        Feed feed = loaded(COLUMNS, TWO_ROWS, "");
        feed.change("UPDATE %s SET v = 'c'").load();
        Instant between = Instant.now();
        feed.change("UPDATE %s SET v = 'd'").load();

        lake.change(feed.name, table -> TableUpkeep.expire(table, between));
        upkeep.sweepSoon(lake.table(feed.name));
        feed.apply().expect(200);

        assertThat(lake.storedValues(feed.name, "v")).containsExactlyInAnyOrder("c", "c", "d", "d");
    }

    @Test
    void snapshotsBeyondTheLimitExpireEarlyButNotUnderARunningQuery() {
        Table table = lake.table(loaded(COLUMNS, TWO_ROWS, "").name);
        Instant last = Instant.ofEpochMilli(table.currentSnapshot().timestampMillis());
        Duration day = Duration.ofDays(1);
        Duration minute = Duration.ofMinutes(1);

        assertThat(TableUpkeep.keptSince(table, new IcebergSettings(day, 100, minute), last))
                .isEqualTo(last.minus(day));
        assertThat(TableUpkeep.keptSince(table, new IcebergSettings(day, 1, minute), last))
                .isEqualTo(last.minus(minute));
        assertThat(TableUpkeep.keptSince(table, new IcebergSettings(day, 1, minute), last.plusSeconds(3600)))
                .isEqualTo(last);
    }

    @Test
    void aWithdrawnColumnLeavesAllFilesTagsAndBounds() throws IOException {
        Feed feed = loaded(COLUMNS, "INSERT INTO %s VALUES (1, 'secret')", "");
        lake.change(
                feed.name,
                table -> table.manageSnapshots()
                        .createTag("kept", table.currentSnapshot().snapshotId())
                        .commit());

        api.put(feed.path, "{\"columns\":[\"id\"]}").expect(200);
        feed.apply();

        assertThat(lake.storedValues(feed.name, "v")).isEmpty();
        try (Stream<Path> files = Files.list(lake.folder(feed.name).resolve("metadata"))) {
            for (Path manifest :
                    files.filter(file -> file.toString().endsWith(".avro")).toList()) {
                try (DataFileReader<Object> entries =
                        new DataFileReader<>(manifest.toFile(), new GenericDatumReader<>())) {
                    entries.forEach(entry -> assertThat(entry.toString()).doesNotContain("secret"));
                }
            }
        }
    }

    @Test
    void aRollbackIsMadeUpForAndARemovedFolderIsBuiltAgain() throws IOException {
        Feed feed = loaded(COLUMNS, TWO_ROWS, "\"mode\":\"APPEND\"");
        long loaded = lake.table(feed.name).currentSnapshot().snapshotId();
        feed.change("INSERT INTO %s VALUES (3, 'c')").load();

        lake.change(
                feed.name, table -> table.manageSnapshots().rollbackTo(loaded).commit());
        feed.apply().expect(200);
        assertEqualsSource(feed);

        FileSystemUtils.deleteRecursively(lake.folder(feed.name));
        feed.apply().expect(200);
        assertEqualsSource(feed);
    }

    @Test
    void aCopiedCatalogGoesOnFromWhatItsOriginalCommittedLast() {
        Feed feed = loaded(COLUMNS, TWO_ROWS, "");
        String copied = feed.target().get("metadataLocation").asString();
        feed.change("DELETE FROM %s WHERE id = 1").load();
        String last = feed.target().get("metadataLocation").asString();
        api.delete(feed.path + "/target").expect(200);
        STATE.execute("UPDATE iceberg_tables SET metadata_location = '%s' WHERE table_name = '%s'"
                .formatted(copied, feed.name));
        String original =
                SnapshotBookmarks.read(lake.table(feed.name)).orElseThrow().installation();

        new TableSigns(
                        lake.lake(),
                        TestLake.name(feed.name),
                        new Ancestry("copy", List.of(original)),
                        Duration.ZERO,
                        Clock.systemUTC())
                .followRelatives();

        assertThat(((HasTableOperations) lake.table(feed.name))
                        .operations()
                        .current()
                        .metadataFileLocation())
                .isEqualTo(last);
    }

    @Test
    void aRestCatalogThatLosesAnAnswerOrTakesAnotherWritersCommitFirstDoublesNothing() throws IOException {
        try (TestRestCatalog rest = new TestRestCatalog()) {
            TestLake remote = new TestLake(lakes.get(connection(rest.lakeIn(folder))));
            Feed feed = feed(COLUMNS).change(TWO_ROWS);
            feed.putTarget(remote.definition(feed.name, "\"mode\":\"APPEND\"")).expect(201);
            feed.load();

            rest.answersToLose.set(1);
            feed.awaitApplied(feed.change("INSERT INTO %s VALUES (3, 'c')").run("DELTA"));
            assertThat(rest.answersToLose).hasValue(0);
            rest.beforeCommit.set(() -> {
                StagedTable other = new StagedTable(
                        TestLake.name(feed.name),
                        rest.catalog.loadTable(TestLake.name(feed.name)),
                        remote.lake().io());
                try (TableEdit edit = new TableEdit(other.table(), true, List.of())) {
                    edit.stored().forEach(file -> edit.rewrite(file, row -> {}));
                    edit.commit(Map.of("engine", "other"));
                }
                TableOperations direct = ((HasTableOperations) rest.catalog.loadTable(other.name())).operations();
                direct.commit(direct.current(), other.current());
            });
            feed.change("INSERT INTO %s VALUES (4, 'd')").load();

            assertThat(remote.table(feed.name).snapshots())
                    .anyMatch(snapshot -> snapshot.summary().containsKey("engine"));
            assertThat(remote.rows(feed.name, "id", "v")).containsExactly("1 a", "2 b", "3 c", "4 d");
            api.delete(feed.path + "/target").expect(200);
        }
    }

    @Test
    void aReplicationCommitsTogetherOrTagsEveryTable() throws IOException {
        try (TestRestCatalog rest = new TestRestCatalog()) {
            for (TestLake each : List.of(lake, new TestLake(lakes.get(connection(rest.lakeIn(folder)))))) {
                String name = unique("r");
                String path = "/replications/" + name;
                List<String> tables = List.of(name + "_a", name + "_b");
                tables.forEach(table ->
                        db.execute("CREATE TABLE %s (%s); ".formatted(table, COLUMNS) + TWO_ROWS.formatted(table)));
                api.put(path, """
{"connection":"%s","tables":["public.%s_*"],"method":"TRIGGER",
 "target":{"kind":"ICEBERG","connection":"%s","schema":"shop","write":"COPY"}}""", connection, name, each.lake().name()).expect(201);
                api.header("Prefer", "wait=120").post(path + "/runs").expect(201);
                db.execute("DELETE FROM " + tables.get(0) + " WHERE id = 1");
                api.header("Prefer", "wait=120").post(path + "/runs").expect(201);

                assertThat(each.rows(tables.get(0), "id", "v")).containsExactly("2 b");
                assertThat(each.rows(tables.get(1), "id", "v")).containsExactly("1 a", "2 b");
                assertThat(api.get(path).text("/tables/1/metadataLocation")).endsWith(".metadata.json");
                assertThat(each.table(tables.get(0)).refs().keySet())
                        .isEqualTo(each.table(tables.get(1)).refs().keySet())
                        .hasSize(each.equals(lake) ? 1 : 3);
                api.delete(path).expect(200);
            }
        }
    }

    @Test
    void refusesWhatCannotWork() {
        Feed feed = feed(COLUMNS + ", u uuid");
        Map.of(
                        "\"partitionBy\":[\"u\"]",
                        "bucket(16, u)",
                        "\"partitionBy\":[\"day(v)\"]",
                        "cannot apply",
                        "\"partitionBy\":[\"bucket(0, id)\"]",
                        "cannot apply",
                        "\"partitionBy\":[\"week(id)\"]",
                        "Give one of the columns")
                .forEach((more, cause) -> assertThat(feed.putTarget(lake.definition(feed.name, more))
                                .expect(422)
                                .detail())
                        .contains(cause));
        assertThat(feed.putTarget(lake.definition("x", "").replace("shop.", ""))
                        .expect(422)
                        .detail())
                .contains("namespace.table");
        assertThat(feed.putTarget(lake.definition("x", "").replace(lake.lake().name(), warehouse))
                        .expect(422)
                        .detail())
                .contains("is postgresql");
        assertThat(api.put(
                                "/entities/" + unique("e"),
                                "{\"connection\":\"%s\",\"table\":\"x\",%s}",
                                lake.lake().name(),
                                TRIGGER)
                        .expect(422)
                        .detail())
                .contains("only be a target");
    }

    private Feed loaded(String columns, String rows, String more) {
        Feed feed = feed(columns).change(rows);
        feed.putTarget(lake.definition(feed.name, more)).expect(201);
        feed.load();
        return feed;
    }

    private void full(Feed feed, String more) {
        api.post(feed.path + "/runs", "{\"type\":\"FULL\",%s}", more).expect(201);
        feed.apply().expect(200);
    }

    private void assertEqualsSource(Feed feed) {
        assertThat(lake.rows(feed.name, "id", "v"))
                .containsExactlyInAnyOrderElementsOf(lines(db, "SELECT id, v FROM " + feed.name));
    }
}
