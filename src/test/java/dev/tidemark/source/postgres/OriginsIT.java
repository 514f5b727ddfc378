package dev.tidemark.source.postgres;

import static dev.tidemark.problem.ProblemCode.INVALID_DEFINITION;
import static dev.tidemark.problem.ProblemCode.MISSING_PRIVILEGE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.input.Json;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.support.TestDatabase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OriginsIT extends SourceTest {

    @BeforeAll
    void createOrigins() {
        db.execute("""
                CREATE TABLE orders (note text, b int, a int, PRIMARY KEY (a, b) INCLUDE (note));
                INSERT INTO orders VALUES ('x', 2, 1);
                CREATE TABLE "Or der" ("Id" int, "größe" int, "a""b?" int);
                INSERT INTO "Or der" VALUES (1, 2, 3);
                CREATE TABLE "a.b" (id int); CREATE TABLE "Ärger" (id int);
                CREATE TABLE "Twin" (id int); CREATE TABLE "TWIN" (id int);
                CREATE SCHEMA sales; CREATE TABLE sales.orders (id int); CREATE TABLE sales.leads (id int);
                CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY RANGE (id);
                CREATE TABLE parts_low PARTITION OF parts FOR VALUES FROM (0) TO (10);
                INSERT INTO parts VALUES (1);
                CREATE VIEW seen AS SELECT a FROM orders;
                CREATE MATERIALIZED VIEW kept AS SELECT a FROM orders;
                CREATE FUNCTION numbers() RETURNS SETOF int LANGUAGE sql AS 'VALUES (1), (2)';
                CREATE FUNCTION echo(filters jsonb) RETURNS TABLE (id int, got jsonb)
                    LANGUAGE sql AS 'VALUES (1, filters), (2, filters)';
                CREATE FUNCTION wipe() RETURNS SETOF int LANGUAGE sql AS 'DELETE FROM orders RETURNING a';
                CREATE FUNCTION needs(n int) RETURNS SETOF int LANGUAGE sql AS 'VALUES (n)'""");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            orders               | public.orders
            ` PUBLIC.Orders `    | public.orders
            sales.orders         | sales.orders
            leads                | sales.leads
            "Or der"             | public."Or der"
            public.or der        | public."Or der"
            "public"."Or der"    | public."Or der"
            a.b                  | public."a.b"
            public.a.b           | public."a.b"
            ärger                | public."Ärger"
            Twin                 | public."Twin"
            """)
    void findsATableAsUsersTypeIt(String typed, String exact) {
        assertThat(source.describe(table(typed)).origin()).isEqualTo(table(exact));
        assertThat(source.describe(table(exact)).origin()).isEqualTo(table(exact));
    }

    @Test
    void refusesANameThatMeansNoTableOrSeveral() {
        assertThat(refusal(table("twin"))).contains("public.TWIN", "public.Twin");
        assertThat(refusal(table("orders; DROP TABLE orders"))).contains("There is no table");
        assertThat(refusal(table(""))).contains("There is no table");
        assertThat(refusal(new Origin.Function("needs"))).contains("call it in a query");
    }

    @Test
    void aStoredNameNeverComesToMeanATableInAnotherCase() {
        assertProblem(INVALID_DEFINITION, () -> snapshot(table("public.\"or der\"")));
    }

    @Test
    void readsEveryKindOfTable() {
        assertThat(source.describe(table("orders")).primaryKey()).containsExactly("a", "b");
        assertThat(rows(table("Or der"), Filter.of("a\"b?", Filter.Op.EQ, 3))).containsExactly("1,2,3");
        Map.of(
                        "parts", Relation.Kind.PARTITIONED_TABLE,
                        "seen", Relation.Kind.VIEW,
                        "kept", Relation.Kind.MATERIALIZED_VIEW)
                .forEach((name, kind) -> {
                    assertThat(source.describe(table(name)).kind()).isEqualTo(kind);
                    assertThat(rows(table(name))).containsExactly("1");
                });
        assertThat(source.tables())
                .contains(source.describe(table("orders")), source.describe(table("seen")))
                .extracting(Relation::origin)
                .contains(table("public.parts"))
                .doesNotContain(table("public.parts_low"), table("pg_catalog.pg_class"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select a from orders;",
                "/* a /* nested ) */ ; */ SELECT a FROM orders -- it's the end )",
                "SELECT a FROM orders ; ; -- done\n",
                "WITH o AS (TABLE orders) SELECT a FROM o WHERE note <> ');' AND note <> $x$ $$ '); $x$",
                "(SELECT a AS \"a);\" FROM orders WHERE note <> '\\' AND note <> E'\\');')",
                "SELECT a AS a$b$ FROM orders WHERE note <> 'a' -- goes on\n ');'",
                "SELECT a FROM orders WHERE '{\"k\":1}'::jsonb ? 'k' AND note <> '{fn now()}'"
            })
    void readsOneSelectHoweverItIsDressed(String sql) {
        assertThat(source.describe(query(sql)).columns()).hasSize(1);
        assertThat(rows(query(sql))).containsExactly("1");
        try (Snapshot snapshot = snapshot(query(sql))) {
            assertThat(snapshot.estimateRows(List.of())).isPositive();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT 1; DELETE FROM orders                               | second statement
            SELECT 1) t; COMMIT; DELETE FROM orders; SELECT * FROM (SELECT 1 | did not open
            SELECT 1 a) x, (SELECT 2 b                                 | did not open
            SELECT (1                                                  | parenthesis open
            SELECT 'a                                                  | quote open
            SELECT 1 /*                                                | comment open
            DELETE FROM orders RETURNING a                             | does not start with SELECT
            WITH d AS (DELETE FROM orders RETURNING a) SELECT * FROM d | data-modifying
            SELECT wipe()                                              | read-only
            SELECT * FROM orders FOR UPDATE                            | read-only
            SELECT a, b AS a FROM orders                               | two columns named 'a'
            SELECT FROM orders                                         | no columns
            SELECT nope FROM orders                                    | "nope" does not exist
            SELECT * FORM orders                                       | syntax error
            """)
    void refusesAQueryThatIsNotOneReadingSelect(String sql, String cause) {
        assertThat(refusal(query(sql))).contains(cause);
        assertThat(db.number("SELECT count(*) FROM orders")).isOne();
    }

    @Test
    void refusesAStringThatTheDriverWouldEndElsewhere() {
        assertThat(refusal(query("SELECT e'a'\n'\\');'"))).contains("Join the parts");
    }

    @Test
    void readsFunctionsAndHandsThemTheFilters() {
        Relation numbers = source.describe(new Origin.Function("NUMBERS()"));
        assertThat(Column.names(numbers.columns())).containsExactly("numbers");
        assertThat(rows(numbers.origin())).containsExactly("1", "2");
        assertThat(rows(new Origin.Function("echo"), Filter.of("id", Filter.Op.GT, 1)))
                .containsExactly("2," + Json.write("[{\"op\": \"GT\", \"field\": \"id\", \"value\": 1}]"));
        assertThat(refusal(new Origin.Function("wipe"))).contains("read-only");
    }

    @Test
    void theListedGrantsAreAllThatAReaderNeeds() {
        db.execute("REVOKE EXECUTE ON FUNCTION echo FROM PUBLIC");
        try (PostgresSource reader = open(db.newRole().settings(), LIMITS)) {
            for (Origin origin : List.of(table("sales.leads"), new Origin.Function("echo"))) {
                assertThat(assertProblem(MISSING_PRIVILEGE, () -> reader.describe(origin)))
                        .contains("permission denied");
                reader.readPrivileges(origin).forEach(privilege -> db.execute(privilege.grant()));
                assertThat(reader.readPrivileges(origin)).hasSize(2).allMatch(Privilege::held);
                assertThat(reader.describe(origin).columns()).isNotEmpty();
            }
            assertThat(reader.tables()).extracting(Relation::origin).containsExactly(table("sales.leads"));
        }
    }

    @Test
    void aRoleWithSomeColumnsReadsThoseAndIsWarned() {
        TestDatabase role = db.newRole();
        db.execute("GRANT SELECT (a, b) ON orders TO " + role.user());
        try (PostgresSource reader = open(role.settings(), LIMITS);
                Snapshot snapshot = reader.snapshot(table("orders"), new Cancellation())) {
            assertThat(reader.describe(table("orders")).warnings())
                    .singleElement()
                    .asString()
                    .contains("[note]");
            assertThat(rows(
                            snapshot,
                            Selection.of(Column.names(snapshot.relation().columns()), List.of())))
                    .containsExactly("2,1");
        }
    }

    @Test
    void rowSecurityIsAnErrorAndNeverAShortLoad() {
        TestDatabase role = db.newRole();
        db.execute("""
                CREATE TABLE guarded AS SELECT generate_series(1, 3) id;
                ALTER TABLE guarded ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON guarded USING (id = 1);
                GRANT SELECT ON guarded TO\s""" + role.user());
        try (PostgresSource reader = open(role.settings(), LIMITS)) {
            for (Origin origin : List.of(table("guarded"), query("TABLE guarded"))) {
                assertThat(assertProblem(MISSING_PRIVILEGE, () -> reader.describe(origin)))
                        .contains("BYPASSRLS");
            }
            try (Snapshot snapshot = reader.snapshot(table("guarded"), new Cancellation())) {
                assertProblem(MISSING_PRIVILEGE, () -> rows(snapshot, Selection.of(List.of("id"), List.of())));
            }
        }
    }

    private String refusal(Origin origin) {
        return assertProblem(INVALID_DEFINITION, () -> source.describe(origin));
    }
}
