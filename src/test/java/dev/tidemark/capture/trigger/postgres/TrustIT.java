package dev.tidemark.capture.trigger.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tidemark.capture.trigger.HealingAssertions;
import dev.tidemark.support.Replica;
import dev.tidemark.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever is done to a source, the application's writes go on, and a subscriber that may have missed one heals. */
class TrustIT extends TriggerTestBase {

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            DROP TRIGGER tidemark_row_@ ON $.t                                                   | dropped, disabled
            ALTER TABLE $.t DISABLE TRIGGER tidemark_truncate_@                                  | dropped, disabled
            ALTER TABLE $.t DISABLE TRIGGER USER; DELETE FROM $.t; ALTER TABLE $.t ENABLE ALWAYS TRIGGER tidemark_row_@, ENABLE ALWAYS TRIGGER tidemark_truncate_@ | if only for a while
            CREATE OR REPLACE FUNCTION tidemark_capture.row_@() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END' | trigger function
            DELETE FROM $.t WHERE id = 1; TRUNCATE tidemark_capture.log_@                        | emptied
            DROP TABLE tidemark_capture.log_@ CASCADE                                            | removed
            DROP SCHEMA tidemark_capture CASCADE                                                 | removed
            ALTER TABLE $.t ALTER v TYPE text USING upper(v)                                     | rewritten
            ALTER TABLE $.t DROP v; ALTER TABLE $.t ADD v text                                   | replaced by another
            ALTER TABLE $.t ALTER id TYPE bigint; INSERT INTO $.t VALUES (5000000000)            | another type
            ALTER TABLE $.t RENAME id TO x; DELETE FROM $.t WHERE x = 1; ALTER TABLE $.t RENAME x TO id | key column was renamed
            ALTER TABLE $.t RENAME TO old; CREATE TABLE $.t (LIKE $.old INCLUDING ALL)           | replaced by another table
            UPDATE tidemark_capture.change_log SET truncate_limit = 2; TRUNCATE $.t              | truncate-limit
            UPDATE tidemark_capture.hold SET receipt = receipt - 1 WHERE log = '@'               | gone back
            ALTER TABLE $.t SET UNLOGGED; TRUNCATE tidemark_capture.uptime                       | unlogged
            """)
    void eachSubscriberHealsByItself(String damage, String reason) {
        Replica first = follow(TABLE);
        Replica second = loaded("second");

        // Dropping our schema may deadlock with the service's upkeep, which is then the one to give way.
        sql("SET deadlock_timeout = '30s';" + damage.replace("@", logName()));
        sql("INSERT INTO $.t VALUES (4, 'd')");
        assertHeals(first, reason);

        sql("INSERT INTO $.t VALUES (5, 'e'); DELETE FROM $.t WHERE id = 4");
        assertThat(sync(first)).containsExactly("D4", "U5");
        first.assertMatches(db, here("SELECT * FROM $.t"));
        assertHeals(second, "");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ALTER TABLE $.t DETACH PARTITION $.high     | detached or dropped
            DROP TABLE $.high                           | detached or dropped
            ALTER TABLE $.high DISABLE TRIGGER ALL      | disabled
            ALTER TABLE $.t DETACH PARTITION $.high; DELETE FROM $.high; ALTER TABLE $.t ATTACH PARTITION $.high DEFAULT | detached
            ALTER TABLE $.t RENAME TO old; CREATE TABLE $.t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id); ALTER TABLE $.t ATTACH PARTITION $.old DEFAULT | replaced
            """)
    void healsWhenAPartitionLeaves(String damage, String reason) {
        Replica replica = follow(PARTITIONED);

        sql(damage);
        assertHeals(replica, reason);

        sql("UPDATE $.t SET v = 'after'");
        assertCopy(replica, "$.t");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ALTER TABLE $.t RENAME id TO other | $.t     | column 'id' | ALTER TABLE $.t RENAME other TO id
            ALTER TABLE $.t DROP id            | $.t     | column 'id' | ALTER TABLE $.t ADD id serial
            ALTER TABLE $.t RENAME TO other    | $.other | no table    | ALTER TABLE $.other RENAME TO t
            ALTER TABLE $.t ALTER id TYPE text | $.t     |             | ANALYZE $.t
            """)
    void aSessionThatHasWrittenBeforeGoesOnWriting(String ddl, String table, String missing, String undo)
            throws SQLException {
        Replica replica = follow(TABLE);
        try (Connection application = db.connect()) {
            run(application, here("UPDATE $.t SET v = 'before'"));
            sql(ddl);
            run(
                    application,
                    here("UPDATE @ SET v = 'after'; DELETE FROM @; INSERT INTO @ VALUES ('7'); TRUNCATE @"
                            .replace("@", table)));
        }

        if (missing != null) {
            HealingAssertions.assertFailsForNow(api, replica, missing);
        }
        sql(undo + "; INSERT INTO $.t (id, v) VALUES ('8', 'back')");

        assertCopy(replica, "$.t");
        api.delete(replica.path()).expect(200);
        assertThat(db.number("SELECT count(*) FROM pg_trigger WHERE tgrelid = ?::regclass", here("$.t")))
                .isZero();
    }

    @Test
    void aSessionThatFirstWroteDuringAMigrationIsCapturedAfterItsRollback() throws SQLException {
        Replica replica = follow(TABLE);

        try (Connection application = db.connect()) {
            sql("ALTER TABLE $.t ALTER id TYPE bigint");
            run(application, here("INSERT INTO $.t VALUES (4, 'd')"));
            sql("ALTER TABLE $.t ALTER id TYPE int");
            reinit(replica);
            run(
                    application,
                    here(
                            "INSERT INTO $.t VALUES (5, 'e'); UPDATE $.t SET id = 6 WHERE id = 1; DELETE FROM $.t WHERE id = 2"));
        }

        assertThat(sync(replica)).containsExactly("D1", "D2", "U5", "U6");
    }

    /** Such rows are in no log, and the snapshot does not see them. */
    @Test
    void healsWhenAnOldSnapshotTruncatesAPartitionAttachedSince() throws SQLException {
        Replica replica = follow(PARTITIONED);

        try (Connection old = db.begin("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")) {
            sql("""
                    CREATE TABLE $.more (LIKE $.t); INSERT INTO $.more VALUES (500, 'x');
                    ALTER TABLE $.t ATTACH PARTITION $.more DEFAULT""");
            assertThat(sync(replica)).containsExactly("U500");
            await().until(() -> replica.sync().isEmpty()
                    && db.number("SELECT count(*) FROM pg_trigger WHERE tgrelid = ?::regclass", here("$.more")) == 2);
            run(old, here("TRUNCATE $.more"));
            old.commit();
        }

        assertHeals(replica, "could not read the keys");
    }

    @Test
    void maintenanceAndHarmlessDdlDisturbNothing() {
        Replica replica = follow(TABLE);

        for (String harmless : List.of(
                "VACUUM FULL $.t",
                "ALTER TABLE $.t ALTER v SET DEFAULT 'x', ALTER v TYPE varchar",
                "CLUSTER $.t USING t_pkey",
                "VACUUM (FULL, FREEZE) pg_trigger, pg_proc, pg_attribute, tidemark_capture.log_" + logName(),
                "GRANT SELECT ON $.t TO PUBLIC; CREATE INDEX ON $.t (v); REINDEX TABLE $.t; ANALYZE $.t",
                "ALTER TABLE $.t RENAME TO away; UPDATE $.away SET v = 'away'; ALTER TABLE $.away RENAME TO t")) {
            sql(harmless);
            sql("UPDATE $.t SET v = v || '.' WHERE id = 1");
            maintain("reader");
            assertCopy(replica, "$.t");
        }
    }

    @Test
    void aTableThatWasAwayGoesOnWithoutALoad() {
        Replica replica = follow(TABLE);
        sql("ALTER TABLE $.t RENAME TO away; DELETE FROM $.away WHERE id = 1");
        HealingAssertions.assertFailsForNow(api, replica, "no table");

        sql("ALTER TABLE $.away RENAME TO t");

        assertThat(sync(replica)).containsExactly("D1");
    }

    @Test
    void aDroppedTableIsNeverAnEmptyLoad() {
        Replica replica = follow(TABLE);
        sql("DROP TABLE $.t");
        HealingAssertions.assertFailsForNow(api, replica, "no table");

        sql(TABLE + "; DELETE FROM $.t WHERE id = 1");

        assertHeals(replica, "replaced by another table");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ADD extra int DEFAULT 5", "RENAME v TO w", "ALTER v TYPE varchar"})
    void aColumnThatChangesInAQuietTableReachesEveryRow(String alteration) {
        Replica replica = follow(TABLE);

        sql("ALTER TABLE $.t " + alteration);

        assertHeals(replica, "column");
    }

    @Test
    void aVirtualColumnIsNoKey() {
        sql(
                "CREATE TABLE $.t (id int PRIMARY KEY, code int GENERATED ALWAYS AS (id * 2)); CREATE VIEW $.v AS TABLE $.t");
        String joined = """
                "table":"$.v","key":["id"],"delta":{"method":"TRIGGER","tables":[
                  {"table":"$.t","key":{"id":"id"}},{"table":"$.t","via":"$.t","join":{"id":"code"}}]}""";

        for (String fields : List.of("\"key\":[\"code\"]," + ON_TABLE, joined)) {
            assertThat(put(name, connection, fields)
                            .expect(422, "INVALID_DEFINITION")
                            .detail())
                    .contains("'code'", "virtual");
        }
    }

    @Test
    void aRewriteMattersOnlyToThoseWhoReadTheColumn() {
        Replica wide = follow(TABLE);
        api.put("/subscriptions/" + name + "/narrow", "{\"columns\":[\"id\"]}").expect(201);
        Replica narrow = loaded("narrow");

        sql("ALTER TABLE $.t ALTER v TYPE int USING length(v); INSERT INTO $.t VALUES (4, 4)");

        assertHeals(wide, "rewritten");
        assertThat(sync(narrow)).containsExactly("U4");
    }

    @Test
    void anEnumMayGrowAndBeDroppedButARenamedValueChangesRows() {
        Replica replica = follow(
                "CREATE TYPE $.kind AS ENUM ('a'); CREATE TABLE $.t (id $.kind PRIMARY KEY); INSERT INTO $.t VALUES ('a')");

        sql("ALTER TYPE $.kind ADD VALUE 'b' BEFORE 'a'");
        sql("INSERT INTO $.t VALUES ('b')");
        assertThat(sync(replica)).containsExactly("Ub");

        sql("ALTER TYPE $.kind RENAME VALUE 'a' TO 'c'");
        assertHeals(replica, "enum");

        sql("ALTER TABLE $.t ALTER id TYPE text; DROP TYPE $.kind; INSERT INTO $.t VALUES ('d')");
        reinit(replica);
        assertCopy(replica, "$.t");
    }

    @Test
    void theLogCannotBeDroppedFromUnderTheApplication() {
        follow(TABLE);

        assertThatThrownBy(() -> sql("DROP TABLE tidemark_capture.log_" + logName()))
                .hasMessageContaining("depend");
    }

    @Test
    void aCopyOfTheDatabaseIsNotTakenForTheOriginal() {
        TestDatabase original = newDatabase();
        original.execute(here("CREATE SCHEMA " + name + "; " + TABLE));
        String moving = connection(original);
        put(name, moving, ON_TABLE).expect(201);
        Replica first = loaded("first");
        Replica second = loaded("second");

        sources.remove(moving);
        original.terminateConnections();
        try (TestDatabase copy = TestDatabase.create("TEMPLATE " + original.name())) {
            sources.add(moving, copy.settings());
            HealingAssertions.assertLoadsAgain(api, first, "restored");
            copy.execute(here("DELETE FROM $.t WHERE id = 1"));

            assertThat(sync(first)).containsExactly("D1");
            HealingAssertions.assertLoadsAgain(api, second, "restored");
            second.assertMatches(copy, here("TABLE $.t"));
            sources.add(moving, original.settings());
        }
    }

    @Test
    void rowSecurityIsAnErrorAndNeverADelete() {
        TestDatabase own = newDatabase();
        TestDatabase owner = own.newRole();
        own.execute("GRANT CREATE ON DATABASE " + own.name() + " TO " + owner.user());
        owner.execute(here("CREATE SCHEMA " + name + "; " + TABLE));
        put(name, connection(owner), ON_TABLE).expect(201);
        Replica replica = loaded("reader");

        own.execute(
                here("UPDATE $.t SET v = 'x'; ALTER TABLE $.t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"));
        assertThat(api.post(replica.path() + "/runs")
                        .expect(422, "MISSING_PRIVILEGE")
                        .detail())
                .contains("Row security");

        owner.execute(here("TRUNCATE $.t; ALTER TABLE $.t DISABLE ROW LEVEL SECURITY"));
        HealingAssertions.assertLoadsAgain(api, replica, "could not read the keys");
        assertThat(replica.rows()).isEmpty();
    }
}
