package dev.tidemark.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.support.TestDatabase;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.TestInstance;
import org.springframework.util.unit.DataSize;

/** The base of tests that read a database of their own through the vendor alone, without the service. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SourceTest {
    static final SourceLimits LIMITS = new SourceLimits(
            Duration.ofSeconds(10), Duration.ofMinutes(1), Duration.ofSeconds(30), DataSize.ofMegabytes(8));

    final TestDatabase db = TestDatabase.create();
    final PostgresSource source = open(db.settings(), LIMITS);

    static PostgresSource open(ConnectionSettings settings, SourceLimits limits) {
        return new PostgresVendor(limits).open("shop", settings);
    }

    @AfterAll
    final void dropDatabase() {
        source.close();
        db.close();
    }

    PostgresSnapshot snapshot(Origin origin) {
        return source.snapshot(origin, new Cancellation());
    }

    static Origin table(String name) {
        return new Origin.Table(name);
    }

    static Origin query(String sql) {
        return new Origin.Query(sql);
    }

    /** Every row, as its values in JSON with commas between them. */
    List<String> rows(Origin origin, Filter... filters) {
        try (Snapshot snapshot = snapshot(origin)) {
            return rows(snapshot, Selection.of(Column.names(snapshot.relation().columns()), List.of(filters)));
        }
    }

    static List<String> rows(Snapshot snapshot, Selection selection) {
        List<String> rows = new ArrayList<>();
        try (RowCursor cursor = snapshot.read(selection)) {
            while (cursor.next()) {
                rows.add(IntStream.range(0, cursor.columns().size())
                        .mapToObj(column -> json(cursor, column))
                        .collect(Collectors.joining(",")));
            }
        }
        return rows;
    }

    static String json(Row row, int column) {
        JsonBuffer json = new JsonBuffer(16);
        row.writeJson(column, json);
        return new String(json.array(), 0, json.size(), StandardCharsets.UTF_8);
    }

    /** Gives the problem's detail. */
    static String assertProblem(ProblemCode code, Runnable action) {
        Problem problem = assertThrows(Problem.class, action::run);
        assertThat(problem.code()).as(problem.detail()).isEqualTo(code);
        return problem.detail();
    }
}
