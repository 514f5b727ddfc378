package dev.tidemark.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Filter.Op;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.support.Unique;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FiltersIT extends SourceTest {
    private static final Origin THINGS = table("things");

    @BeforeAll
    void createThings() {
        db.execute("""
                CREATE TYPE mood AS ENUM ('sad', 'glad');
                CREATE TABLE things (id int PRIMARY KEY, code varchar(3), fixed char(3), bits bit(3), price numeric(4,1),
                    day date, at timestamptz, clock time, ok boolean, ref uuid, mood mood, raw bytea, list int[], doc json);
                INSERT INTO things VALUES
                    (1, 'abc', 'abc', B'101', 1.5, '2006-08-04', '2006-08-04 11:30Z', '11:30', true,
                     'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'glad', '\\x00ff', '{1,2}', '{}'),
                    (2, 'a''\\', 'a', B'100', 2.0, '2006-08-05', '2006-08-05 00:00Z', '09:05', false,
                     NULL, 'sad', '', '{}', NULL),
                    (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            id    | EQ   | ` 1 `                     | 1
            id    | LT   | 99999999999               | 1 2 3
            id    | GE   | 2.0                       | 2 3
            code  | EQ   | abcd                      |
            code  | EQ   | a'\\                      | 2
            code  | EQ   | ' OR ''='                 |
            code  | EQ   | \\') OR TRUE --           |
            code  | NE   | abc                       | 2
            code  | LIKE | a_c                       | 1
            fixed | EQ   | abcd                      |
            fixed | EQ   | a                         | 2
            bits  | EQ   | 1011                      |
            bits  | EQ   | 101                       | 1
            price | EQ   | 1.54                      |
            price | LE   | 1e6                       | 1 2
            day   | EQ   | 20060804                  | 1
            day   | GE   | 2006-08-04 00:00:01       | 2
            at    | EQ   | 20060804113000            | 1
            at    | EQ   | 2006-08-04T20:30+09:00    | 1
            at    | LT   | 2006-08-05                | 1
            at    | LT   | infinity                  | 1 2
            clock | EQ   | 113000                    | 1
            clock | EQ   | 9:05                      | 2
            ok    | EQ   | FALSE                     | 2
            ref   | LIKE | a0ee%                     | 1
            mood  | GT   | sad                       | 1
            raw   | EQ   | AP8=                      | 1
            raw   | EQ   | \\x00ff                   | 1
            list  | EQ   | [1, 2]                    | 1
            list  | EQ   | {}                        | 2
            """)
    void comparesWithTheWholeValueAsTyped(String field, Op op, String value, String ids) {
        assertThat(ids(Filter.of(field, op, value))).isEqualTo(ids == null ? "" : ids);
    }

    @Test
    void takesListsAndGroups() {
        assertThat(ids(Filter.of("id", Op.IN, List.of(1, "3")))).isEqualTo("1 3");
        assertThat(ids(Filter.of("id", Op.IN, List.of()))).isEmpty();
        assertThat(ids(Filter.of("mood", Op.NOT_IN, List.of("sad")))).isEqualTo("1");
        assertThat(ids(Filter.of("id", Op.BETWEEN, List.of(2, 3)))).isEqualTo("2 3");
        assertThat(ids(Filter.of("doc", Op.NOT_NULL, null))).isEqualTo("1");
        Filter either = Filter.any(List.of(Filter.of("id", Op.EQ, 1), Filter.of("ok", Op.IS_NULL, null)));
        assertThat(ids(either, Filter.of("id", Op.GT, 1))).isEqualTo("3");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            id, one
            id, 1.5
            id, 1e999999999
            price, 1e999999999
            day, 2006-02-30
            day, -9999-01-01
            at, yesterday
            clock, 25:00
            ok, perhaps
            ref, no-uuid
            mood, angry
            bits, 2
            raw, !
            list, 1
            list, [99999999999]
            """)
    void namesTheColumnThatAValueDoesNotFit(String field, String value) {
        List<Filter> filters =
                List.of(Filter.of("code", Op.NE, "😀😀😀😀😀😀😀😀😀😀😀😀"), Filter.of(field, Op.EQ, value));
        try (Snapshot snapshot = snapshot(THINGS)) {
            assertThat(assertProblem(ProblemCode.INVALID_VALUE, () -> snapshot.estimateRows(filters)))
                    .contains("'" + field + "'");
        }
        assertThat(assertProblem(ProblemCode.INVALID_VALUE, () -> ids(filters.toArray(Filter[]::new))))
                .contains("'" + field + "'");
    }

    @Test
    void saysWhenATypeCannotBeCompared() {
        assertThat(assertProblem(ProblemCode.INVALID_DEFINITION, () -> ids(Filter.of("doc", Op.EQ, "{}"))))
                .contains("json = json");
    }

    @Test
    void flagsAreNeverNull() {
        Selection selection = Selection.of(List.of("id"), List.of())
                .flagging(List.of(Filter.of("ok", Op.EQ, true)))
                .inKeyOrder(List.of("id"), List.of());
        try (Snapshot snapshot = snapshot(THINGS)) {
            assertThat(rows(snapshot, selection)).containsExactly("1,true", "2,false", "3,false");
            assertThat(rows(snapshot, selection.first(1))).containsExactly("1,true");
        }
    }

    @Test
    void aResumedReadStillMeetsNullKeys() {
        Selection selection =
                Selection.of(List.of("id"), List.of()).inKeyOrder(List.of("price", "id"), List.of("1.5", "1"));
        try (Snapshot snapshot = snapshot(THINGS)) {
            assertThat(rows(snapshot, selection)).containsExactly("2", "3");
        }
    }

    @ParameterizedTest
    @CsvSource({"int, 7", "varchar(9), x", "char(3), x", "numeric, 1", "mood, sad", "bit(3), 101", "date, 20060804"})
    void aCheckpointUsesTheKeysIndex(String type, String value) {
        String name = Unique.name("keyed");
        db.execute("CREATE DOMAIN %1$s_key AS %2$s; CREATE TABLE %1$s (k %1$s_key, n int, PRIMARY KEY (k, n))"
                .formatted(name, type));
        try (PostgresSnapshot snapshot = snapshot(table(name))) {
            String after = snapshot.alias("t").after(List.of("k", "n"), List.of(value, "1"));
            List<String> plan = snapshot.call(connection -> {
                connection.createStatement().execute("SET LOCAL enable_seqscan = off");
                return PostgresSql.list(
                        connection, "EXPLAIN SELECT FROM " + name + " t WHERE " + after, (row, n) -> row.getString(1));
            });
            assertThat(plan).anyMatch(line -> line.contains("Index Cond: (ROW("));
        }
    }

    @Test
    void resumesByTheOrderOfAnExtensionsTypeThatIsOffTheSearchPath() {
        db.execute("""
                CREATE SCHEMA extensions; CREATE EXTENSION citext SCHEMA extensions;
                CREATE TABLE names (name extensions.citext COLLATE "C" PRIMARY KEY);
                INSERT INTO names VALUES ('a'), ('B'), ('c')""");
        Selection behindA = Selection.of(List.of("name"), List.of()).inKeyOrder(List.of("name"), List.of("a"));
        try (Snapshot snapshot = snapshot(table("names"))) {
            assertThat(rows(snapshot, behindA)).containsExactly("\"B\"", "\"c\"");
        }
    }

    private String ids(Filter... filters) {
        try (Snapshot snapshot = snapshot(THINGS)) {
            Selection selection = Selection.of(List.of("id"), List.of(filters)).inKeyOrder(List.of("id"), List.of());
            return String.join(" ", rows(snapshot, selection));
        }
    }
}
