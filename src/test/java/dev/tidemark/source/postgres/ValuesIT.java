package dev.tidemark.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.input.Json;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.Filter;
import dev.tidemark.support.Unique;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

class ValuesIT extends SourceTest {

    @BeforeAll
    void createTypesAndOddDefaults() {
        db.execute("""
                CREATE TYPE mood AS ENUM ('sad', 'so so', 'NULL');
                CREATE TYPE pair AS (a int, b text);
                CREATE DOMAIN price AS numeric(8,2);
                CREATE DOMAIN low_price AS price CHECK (VALUE < 100);
                CREATE DOMAIN feeling AS mood;
                CREATE DOMAIN tags AS text[];
                CREATE DOMAIN ratio AS float8;
                ALTER DATABASE %1$s SET IntervalStyle = sql_standard;
                ALTER DATABASE %1$s SET extra_float_digits = 0;
                ALTER DATABASE %1$s SET bytea_output = escape;
                ALTER DATABASE %1$s SET TimeZone = 'Asia/Tokyo'""".formatted(db.name()));
    }

    @ParameterizedTest(name = "{0} {1}")
    @CsvFileSource(resources = "values.txt", delimiter = '|', quoteCharacter = '`')
    void readsTheSameFromATableAndAQuery(String type, String value, String json) {
        String table = Unique.name("t");
        source.call(connection -> {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                return statement.execute("CREATE TABLE %1$s (v %2$s); INSERT INTO %1$s VALUES (%3$s), (NULL)"
                        .formatted(table, type, value));
            }
        });

        assertThat(rows(table(table))).containsExactly(json, "null");
        assertThat(rows(query("SELECT v FROM " + table))).containsExactly(json, "null");
        assertThat(rows(table(table), Filter.of("v", Filter.Op.IS_NULL, null))).containsExactly("null");
        if (!type.matches("json|xml|point|box\\[]|tags\\[]") && !value.contains("]=")) {
            String spelling = json.startsWith("\"") ? Json.read(json, String.class) : json;
            assertThat(rows(table(table), Filter.of("v", Filter.Op.EQ, spelling)))
                    .containsExactly(json);
        }
    }

    @Test
    void describesColumnsByTheTypeUnderTheirDomains() {
        db.execute(
                "CREATE TABLE shapes (a low_price NOT NULL, b feeling[], c tags, d varchar(3), e numeric, f timetz)");
        List<ColumnTrait> characters = List.of(ColumnTrait.CHARACTERS);

        assertThat(source.describe(table("shapes")).columns())
                .containsExactly(
                        plain(new Column("a", ColumnType.DECIMAL, false, "numeric(8,2)", 8, 2, false)),
                        plain(new Column("b", ColumnType.TEXT, true, "mood[]", null, null, true)),
                        new Column("c", ColumnType.TEXT, true, "text[]", null, null, true, null, null, characters),
                        new Column(
                                "d",
                                ColumnType.TEXT,
                                false,
                                "character varying(3)",
                                null,
                                null,
                                true,
                                3,
                                null,
                                characters),
                        plain(Column.of("e", ColumnType.DECIMAL, "numeric")),
                        plain(Column.of("f", ColumnType.TEXT, "time with time zone")));
        assertThat(source.describe(query("SELECT a FROM shapes")).columns())
                .containsExactly(plain(new Column("a", ColumnType.DECIMAL, false, "numeric(8,2)", 8, 2, true)));
    }

    private static Column plain(Column column) {
        return column.resolved(null, List.of());
    }

    @Test
    void keepsEveryDigitOfTheLongestNumeric() {
        assertThat(rows(query("SELECT (repeat('9', 131072) || '.' || repeat('1', 16383))::numeric")))
                .containsExactly("9".repeat(131_072) + "." + "1".repeat(16_383));
    }

    @Test
    void readsLargeValuesWholeBetweenSmallOnes() {
        List<String> rows = rows(query("SELECT repeat('\"é', n) FROM unnest('{1,1500000,2}'::int[]) n"));

        assertThat(rows).hasSize(3).endsWith("\"\\\"é\\\"é\"");
        assertThat(Json.read(rows.get(1), String.class).equals("\"é".repeat(1_500_000)))
                .isTrue();
    }
}
