package dev.tidemark.capture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.contract.Wire;
import dev.tidemark.support.Replica;
import dev.tidemark.support.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A comparison leaves unwritten rows unread, but only where nothing else can have changed them. */
@Tag("slow")
class ShortcutIT extends ShortcutTest {
    private static final String BIG = """
            CREATE TABLE $t_big (id int PRIMARY KEY, val text, seq bigserial);
            INSERT INTO $t_big SELECT generate_series(1, $rows), 'A';
            """;

    @ParameterizedTest
    @CsvSource({"int, i, WITH_DATA", "uuid, md5(i::text)::uuid, WITHOUT_DATA", "char(9), chr(107) || i, WITH_DATA"})
    void threeChangesTakeAHundredthOfTheBytes(String type, String key, String initMode) throws IOException {
        String rows = "INSERT INTO $t_big SELECT " + key + ", i, repeat('x', 1000) FROM generate_series";
        prepare("CREATE TABLE $t_big (id %s PRIMARY KEY, n int, val text); %s(1, $rows) i; ANALYZE $t_big"
                .formatted(type, rows));
        TestDatabase role = db.newRole();
        sql("GRANT SELECT ON $t_big TO " + role.user());
        try (Wire wire = new Wire(role.settings())) {
            defineBig(connection(wire.settings()), "\"delta\":" + COMPARE, 201);
            Replica replica = reader("{\"initMode\":\"" + initMode + "\"}", "id");
            replica.sync();
            long load = wire.carried();

            sql("UPDATE $t_big SET val = 'B' WHERE n = 5000; DELETE FROM $t_big WHERE n = 3000; " + rows + "(0, 0) i");

            assertThat(replica.sync())
                    .extracting(row -> row.get("_op").asString())
                    .containsOnly("U", "D")
                    .hasSize(3);
            assertThat(wire.carried() - load).isLessThan(load / 100);
            assertThat(rowsRead(replica)).isEqualTo(2);
        }
    }

    @Test
    void findsWhatChangesWithoutAWrite() {
        prepare("""
                CREATE TYPE $t_mood AS ENUM ('sad');
                CREATE DOMAIN $t_moods AS $t_mood[];
                CREATE TABLE $t_big (id int PRIMARY KEY, moods $t_moods, n int);
                INSERT INTO $t_big SELECT generate_series(1, $rows), '{sad}', 1;
                CREATE TABLE $t_older (LIKE $t_big INCLUDING ALL);
                INSERT INTO $t_older SELECT id, moods, 0 FROM $t_big;
                CREATE TABLE $t_child AS SELECT -1 AS id, moods, n FROM $t_big LIMIT 1;
                ALTER TABLE $t_child ALTER id SET NOT NULL;
                ANALYZE $t_big""");
        Replica replica = load(COMPARE);

        for (String change : List.of(
                "ALTER TYPE $t_mood RENAME VALUE 'sad' TO 'glad'",
                "ALTER TABLE $t_big DROP n, ADD n int DEFAULT 2",
                "ALTER TABLE $t_big ALTER n TYPE int USING 3",
                "DROP TABLE $t_big; ALTER TABLE $t_older RENAME TO $t_big",
                "DELETE FROM $t_big WHERE id = 1; ALTER TABLE $t_child INHERIT $t_big")) {
            replica.sync();
            assertThat(rowsRead(replica)).as("before " + change).isZero();
            prepare(change);
            replica.sync();
            replica.assertMatches(db, "TABLE " + table + "_big");
        }
    }

    @Test
    void findsAPartitionOfOldRowsInThePlaceOfAnother() {
        prepare("""
                CREATE TABLE $t_big (id int PRIMARY KEY, val text) PARTITION BY RANGE (id);
                CREATE TABLE $t_rest PARTITION OF $t_big DEFAULT;
                CREATE TABLE $t_first PARTITION OF $t_big FOR VALUES FROM (1) TO (3);
                CREATE TABLE $t_other (LIKE $t_big);
                INSERT INTO $t_big SELECT generate_series(1, $rows), 'A';
                INSERT INTO $t_other VALUES (1, 'B'), (2, 'B');
                ANALYZE $t_big""");
        Replica replica = load(COMPARE);

        sql("""
                ALTER TABLE $t_big DETACH PARTITION $t_first;
                ALTER TABLE $t_big ATTACH PARTITION $t_other FOR VALUES FROM (1) TO (3)""");

        assertThat(sync(replica)).containsExactly("U1", "U2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE $t_big ADD more regclass
            CREATE TYPE $t_pair AS (a int); ALTER TABLE $t_big ADD more $t_pair[]
            ALTER TABLE $t_big ADD more int GENERATED ALWAYS AS (id) VIRTUAL
            REVOKE SELECT ON $t_big FROM PUBLIC; GRANT SELECT (id, val, seq) ON $t_big TO PUBLIC
            ALTER TABLE $t_big RENAME TO $t_under; CREATE VIEW $t_big AS TABLE $t_under; GRANT SELECT ON $t_big TO PUBLIC
            ALTER TABLE $t_big DROP CONSTRAINT $t_big_pkey
            """)
    void readsAllRowsWhereTheirAgeTellsTooLittle(String oddity) {
        prepare(BIG + "ANALYZE $t_big; GRANT SELECT ON $t_big TO PUBLIC;" + oddity);
        defineBig(connection(db.newRole()), "\"key\":[\"id\"],\"delta\":" + COMPARE, 201);
        Replica replica = reader("{\"initMode\":\"WITHOUT_DATA\"}", "id");
        replica.sync();

        assertThat(replica.sync()).isEmpty();
        assertThat(rowsRead(replica)).isEqualTo(ROWS);
    }

    @Test
    void readsAllRowsAfterARestoreAndOnceAWeek() {
        prepare(BIG + "ANALYZE $t_big");
        Replica replica = load(COMPARE);

        for (String edit : List.of(
                "'{moment,snapshot}', '\"4000000000:4000000000:\"'", "'{readAllAt}', '\"2020-01-01T00:00:00Z\"'")) {
            editBaseline(edit);
            replica.sync();
            assertThat(rowsRead(replica)).as(edit).isEqualTo(ROWS);
            replica.sync();
            assertThat(rowsRead(replica)).isZero();
        }
    }

    @Test
    void aRowThatTheBaselineCannotExplainEndsIt() {
        prepare(BIG + "ANALYZE $t_big");
        Replica replica = load(COMPARE);
        prepare("INSERT INTO $t_big VALUES (0, 'A')");
        editBaseline("'{moment,snapshot}', '\"%s\"'".formatted(db.string("SELECT pg_current_snapshot()::text")));

        replica.sync();

        assertThat(sync(replica)).containsExactly("U0");
    }

    @Test
    void findsASubtransactionThatCommitsLate() throws SQLException {
        prepare(BIG + "ANALYZE $t_big");
        Replica replica = load(COMPARE);
        try (Connection late = db.begin("SAVEPOINT s; UPDATE " + table + "_big SET val = 'B' WHERE id = 1")) {
            sql("UPDATE $t_big SET val = 'B' WHERE id = 2");
            assertThat(sync(replica)).containsExactly("U2");
            late.commit();
        }
        sql("VACUUM FREEZE $t_big");

        assertThat(sync(replica)).containsExactly("U1");
        assertThat(rowsRead(replica)).isLessThan(3);
    }

    @Test
    void remembersRowsThatAWatermarkHeldBack() {
        prepare(BIG + "ANALYZE $t_big");
        Replica replica = load(POINTER.replace("}", ",\"safetyUpper\":2}"));
        replica.sync();
        prepare("UPDATE $t_big SET val = 'B', seq = DEFAULT WHERE id IN (1, 2)");
        assertThat(sync(replica)).containsExactly("U" + (ROWS - 1), "U" + ROWS);
        assertThat(replica.sync()).isEmpty();

        assertThat(changes(run(replica, "RECONCILE").rows())).containsExactly("U1", "U2");
        assertThat(rowsRead(replica)).isEqualTo(2);
    }

    @Test
    void aNewMaskSendsEveryRow() {
        prepare(BIG + "ANALYZE $t_big");
        Replica replica = load(COMPARE);

        defineBig(connection, "\"mask\":{\"val\":\"NULL\"},\"delta\":" + COMPARE, 200);
        assertThat(replica.sync()).hasSize(ROWS);
        sql("UPDATE $t_big SET val = 'secret' WHERE id = 1");

        assertThat(replica.sync()).isEmpty();
        assertThat(rowsRead(replica)).isOne();
    }

    @Test
    void anUnwrittenTwinFollowsItsDelete() {
        prepare("""
                CREATE TABLE $t_big (id text PRIMARY KEY);
                INSERT INTO $t_big SELECT 'k' || generate_series(1, $rows) UNION ALL SELECT 'K7';
                ANALYZE $t_big""");
        Replica replica = load(COMPARE);

        sql("DELETE FROM $t_big WHERE id = 'k7'");

        assertThat(sync(replica)).containsExactly("Dk7", "UK7");
        assertThat(rowsRead(replica)).isOne();
    }

    /** The ledger has -10 between 99 and 100, so the counts of both ranges are off. */
    @Test
    void deletesOnlyWhatIsGoneWhereTheSourceSortsOtherwise() {
        prepare(BIG + "INSERT INTO $t_big VALUES (-10), (-100); ANALYZE $t_big");
        Replica replica = load(COMPARE);

        for (int id : List.of(5, 500, -100, 5000)) {
            sql("DELETE FROM $t_big WHERE id = " + id);
            assertThat(sync(replica)).containsExactly("D" + id);
            assertThat(rowsRead(replica)).isZero();
        }
    }

    private Replica load(String delta) {
        defineBig(connection, "\"delta\":" + delta, 201);
        Replica replica = reader("{}", "id");
        replica.sync();
        return replica;
    }

    private void editBaseline(String pathAndValue) {
        STATE.execute("""
                UPDATE ledger SET baseline_json = jsonb_set(baseline_json::jsonb, %s)
                WHERE subscription_id IN (SELECT id FROM subscription WHERE entity = ?)""".formatted(pathAndValue), table);
    }
}
