package dev.tidemark.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.KeyRange;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One instant for several tables, key ranges and connections. */
class SharedSnapshotIT extends SourceTest {
    private static final Selection IDS = Selection.of(List.of("id"), List.of());
    private static final int ROWS = 40_000;

    @BeforeEach
    void createTables() {
        db.execute("""
                DROP TABLE IF EXISTS a, b, big;
                CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a VALUES (1); CREATE TABLE b AS TABLE a""");
    }

    @Test
    void aQuarterOfThePoolMayJoinASnapshot() {
        try (Snapshot first = snapshot(table("a"))) {
            rows(first, IDS);
            db.execute("INSERT INTO a VALUES (2)");
            Snapshot.Shared shared = first.share().orElseThrow();

            List<Snapshot> joined = Stream.generate(() -> shared.join(new Cancellation()))
                    .limit(6)
                    .flatMap(Optional::stream)
                    .toList();

            assertThat(joined)
                    .hasSize(5)
                    .allSatisfy(other -> assertThat(rows(other, IDS)).containsExactly("1"));
            joined.forEach(Snapshot::close);
            shared.join(new Cancellation()).orElseThrow().close();
        }
    }

    @Test
    void aSchemaThatIsSwappedBetweenTwoReadsFailsTheSecond() {
        db.execute(
                "CREATE SCHEMA blue; CREATE TABLE blue.t AS TABLE a; CREATE SCHEMA green; CREATE TABLE green.t (id int)");
        try (Snapshot snapshot = snapshot(table("blue.t"))) {
            assertThat(rows(snapshot, IDS)).containsExactly("1");
            db.execute("ALTER SCHEMA blue RENAME TO old; ALTER SCHEMA green RENAME TO blue");

            assertProblem(ProblemCode.SOURCE_UNAVAILABLE, () -> rows(snapshot, IDS));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            k    | CASE WHEN id > 100 THEN id ELSE -1000000000000::int8 * id END
            k    | concat(CASE WHEN id % 9 = 0 THEN 'Ä ' ELSE 'a,' END, md5(id::text))
            k,id | CASE WHEN id < 50 THEN id ELSE 50 END
            """)
    void rangesAreEvenAndHoldEachRowOnce(String key, String expression) {
        db.execute("CREATE TABLE big AS SELECT id, " + expression
                + " AS k, repeat('x', 80) AS filler FROM generate_series(1, " + ROWS
                + ") id; ALTER TABLE big ADD PRIMARY KEY (" + key + ")");
        Selection all = IDS.inKeyOrder(List.of(key.split(",")), List.of());
        try (Snapshot snapshot = snapshot(table("big"))) {
            List<List<String>> points = new ArrayList<>(snapshot.splitPoints(all, 4, ROWS));
            assertThat(points).hasSize(3);
            points.add(List.of());

            List<String> read = new ArrayList<>();
            List<String> after = List.of();
            for (List<String> upTo : points) {
                List<String> range = rows(snapshot, all.within(new KeyRange(after, upTo)));
                assertThat(range.size()).isBetween(ROWS / 8, ROWS * 3 / 8);
                read.addAll(range);
                after = upTo;
            }
            assertThat(read).isEqualTo(rows(snapshot, all));
            assertThat(snapshot.splitPoints(IDS.inKeyOrder(List.of("filler"), List.of()), 4, ROWS))
                    .isEmpty();
        }
    }
}
