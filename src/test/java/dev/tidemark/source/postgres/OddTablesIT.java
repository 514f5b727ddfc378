package dev.tidemark.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.support.TestDatabase;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What a catalogue says, and what it means. */
class OddTablesIT extends SourceTest {

    @Test
    void aNotNullThatIsNotValidIsNullable() {
        db.execute("""
                CREATE TABLE late (id int NOT NULL, v int); INSERT INTO late VALUES (1, NULL);
                ALTER TABLE late ADD CONSTRAINT filled NOT NULL v NOT VALID""");
        assertThat(source.describe(table("late")).columns())
                .extracting(Column::nullable)
                .containsExactly(false, true);

        db.execute("UPDATE late SET v = 1; ALTER TABLE late VALIDATE CONSTRAINT filled");
        assertThat(source.describe(table("late")).columns())
                .extracting(Column::nullable)
                .containsExactly(false, false);
    }

    @Test
    void aMissingTableNamesTheConnectionsOwnList() {
        assertThat(assertProblem(ProblemCode.INVALID_DEFINITION, () -> source.describe(table("nowhere"))))
                .contains("'nowhere'", "GET /api/v1/connections/shop/tables");
    }

    @Test
    void aLatin1ByteIsTracedToItsColumnAndTheAdviceWorks() {
        try (TestDatabase ascii =
                        TestDatabase.create("TEMPLATE template0 ENCODING 'SQL_ASCII' LOCALE_PROVIDER libc LOCALE 'C'");
                PostgresSource reader = open(ascii.settings(), LIMITS)) {
            ascii.execute("""
                    CREATE TABLE people (id int PRIMARY KEY, city text, name varchar(20));
                    INSERT INTO people VALUES (1, 'Köln 🚚', 'Ann'), (2, 'Łódź', E'secret\\xe9')""");
            Supplier<List<String>> read = () -> {
                try (Snapshot snapshot = reader.snapshot(table("people"), new Cancellation())) {
                    return rows(snapshot, Selection.of(List.of("id", "city", "name"), List.of()));
                }
            };

            String detail = assertProblem(ProblemCode.SOURCE_ERROR, read::get);

            assertThat(detail).contains("The column 'name'").doesNotContain("secret");
            Matcher advice = Pattern.compile("(WHERE .*\\$')\\. .* with (convert_from.*)\\.$")
                    .matcher(detail);
            assertThat(advice.find()).as(detail).isTrue();
            ascii.execute("UPDATE people SET name = " + advice.group(2) + " " + advice.group(1));
            assertThat(read.get()).containsExactly("1,\"Köln 🚚\",\"Ann\"", "2,\"Łódź\",\"secreté\"");
        }
    }
}
