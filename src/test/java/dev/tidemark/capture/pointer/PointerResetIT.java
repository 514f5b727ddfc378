package dev.tidemark.capture.pointer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import dev.tidemark.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pointer that no longer means anything in its source heals, even with no comparison behind it. */
class PointerResetIT extends PointerTestBase {
    private static final String BY_ID = "'method':'NUMERIC','field':'id'";
    private static final String SERIAL = "CREATE TABLE $t (id serial PRIMARY KEY, kind text);";
    private static final String ROWS = "INSERT INTO $t (kind) SELECT '%s' FROM generate_series(1, %d);";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            TRUNCATE $t RESTART IDENTITY;                       | 7  | ""
            TRUNCATE $t RESTART IDENTITY;                       | 60 | ""
            TRUNCATE $t RESTART IDENTITY;                       | 7  | ,'rangeBy':'kind'
            DELETE FROM $t; ALTER SEQUENCE $t_id_seq RESTART;   | 7  | ""
            DROP TABLE $t; CREATE TABLE $t (id serial PRIMARY KEY, kind text); | 7 | \"\"""")
    void aCounterThatStartsAgainHeals(String reset, int rows, String more) {
        sql(SERIAL + ROWS.formatted("old", 50));
        Replica replica = loaded(BY_ID + more);

        sql(reset + ROWS.formatted("new", rows));

        assertHeals(replica, "has started again");
    }

    @Test
    void aTableThatIsMissingIsAnErrorAndHealsWhenItHasRowsAgain() {
        String table = "CREATE TABLE $t (id int PRIMARY KEY);";
        sql(table + "INSERT INTO $t SELECT generate_series(1, 50)");
        Replica replica = loaded(BY_ID);
        sql("DROP TABLE $t");
        assertThat(api.post(replica.path() + "/delta").expect(422).detail()).contains(name);
        sql(table);
        assertThat(sync(replica)).isEmpty();

        sql("INSERT INTO $t SELECT generate_series(1, 7)");

        assertHeals(replica, "has started again");
    }

    @Test
    void deletesAndRewritesAreNoReset() {
        sql(SERIAL + ROWS.formatted("old", 3));
        Replica replica = loaded(BY_ID);
        for (String change : List.of(
                "VACUUM FULL $t", "ALTER SEQUENCE $t_id_seq NO CYCLE", "DELETE FROM $t WHERE id = 3", "TRUNCATE $t")) {
            sql(change);
            assertThat(sync(replica)).as(change).isEmpty();
        }
        sql(ROWS.formatted("new", 1));

        assertThat(sync(replica)).containsExactly("U4");
        assertThat(replica.size()).isEqualTo(4);
    }

    @Test
    void aSourceThatWasRestoredHeals() {
        sql("CREATE TABLE $t (id int PRIMARY KEY, changed timestamptz); INSERT INTO $t VALUES (1, now()), (2, now())");
        Replica replica = loaded("'method':'TIMESTAMP','field':'changed'");
        TestDatabase restored = newDatabase();
        restored.execute(named(
                "CREATE TABLE $t (id int PRIMARY KEY, changed timestamptz); INSERT INTO $t VALUES (1, '2006-08-04')"));
        try {
            sources.remove(connection);
            sources.add(connection, restored.settings());

            replica.sync();

            replica.assertMatches(restored, named("TABLE $t"));
            assertThat(lastRun(replica).get("healed").asString()).contains("restore");
        } finally {
            sources.remove(connection);
            sources.add(connection, db.settings());
        }
    }

    @Test
    void aMissingKeyColumnIsAnErrorThatPasses() {
        sql("CREATE TABLE $t (id int PRIMARY KEY, seq serial); INSERT INTO $t VALUES (1)");
        Replica replica = loaded("'method':'NUMERIC','field':'seq'");
        sql("ALTER TABLE $t RENAME id TO other");
        assertThat(api.post(replica.path() + "/delta").code()).isEqualTo("SOURCE_ERROR");

        sql("ALTER TABLE $t RENAME other TO id; INSERT INTO $t VALUES (2)");

        assertThat(sync(replica)).containsExactly("U2");
    }

    @Test
    void aNewColumnInAQuietTableReachesItsRows() {
        sql(SERIAL + ROWS.formatted("old", 3));
        Replica replica = loaded(BY_ID);
        assertThat(sync(replica)).isEmpty();

        sql("ALTER TABLE $t ADD size int DEFAULT 5");

        assertHeals(replica, "'size'");
    }

    private void assertHeals(Replica replica, String reason) {
        replica.sync();
        replica.assertMatches(db, named("TABLE $t"));
        assertThat(lastRun(replica).get("healed").asString()).contains(reason);
        assertThat(sync(replica)).isEmpty();
    }
}
