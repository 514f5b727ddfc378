package dev.tidemark.capture.trigger.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Replica;
import dev.tidemark.support.TestDatabase;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import tools.jackson.databind.JsonNode;

/** Every way to change a table reaches the subscriber. */
class WritesIT extends TriggerTestBase {

    @Test
    void deliversEachKeyOnceAsItIsNow() throws SQLException {
        Replica replica = follow(TABLE);

        sql("UPDATE $.t SET id = 9 WHERE id = 1");
        sql("UPDATE $.t SET v = 'x' WHERE id = 2; DELETE FROM $.t WHERE id = 2");
        sql("DELETE FROM $.t WHERE id = 3; INSERT INTO $.t VALUES (3, 'again')");
        db.begin(here("INSERT INTO $.t VALUES (4, 'rolled back')")).close();

        assertThat(replica.sync())
                .map(JsonNode::toString)
                .containsExactly(
                        "{\"_op\":\"D\",\"id\":1}", "{\"_op\":\"D\",\"id\":2}",
                        "{\"_op\":\"U\",\"id\":3,\"v\":\"again\"}", "{\"_op\":\"U\",\"id\":9,\"v\":\"a\"}");
        assertThat(sync(replica)).isEmpty();
    }

    @Test
    void capturesCopyUpsertsCascadesAndSavepoints() throws Exception {
        Replica replica = follow("""
                CREATE TABLE $.parent (id int PRIMARY KEY); INSERT INTO $.parent VALUES (1), (2);
                CREATE TABLE $.t (id int PRIMARY KEY, parent int REFERENCES $.parent ON DELETE CASCADE);
                INSERT INTO $.t VALUES (1, 1), (2, 2)""");

        try (Connection session =
                db.begin(here("INSERT INTO $.t VALUES (2, NULL) ON CONFLICT (id) DO UPDATE SET parent = NULL"))) {
            session.unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyIn(here("COPY $.t FROM STDIN"), new StringReader("3\t2\n"));
            run(session, here("""
                    DELETE FROM $.parent WHERE id = 1;
                    SAVEPOINT kept; INSERT INTO $.t VALUES (4); RELEASE kept;
                    SAVEPOINT undone; INSERT INTO $.t VALUES (5); ROLLBACK TO undone"""));
            run(
                    session,
                    here(
                            session.getMetaData().getDatabaseMajorVersion() < 15
                                    ? "INSERT INTO $.t VALUES (6)"
                                    : "MERGE INTO $.t USING (VALUES (6)) s(id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id)"));
            session.commit();
        }
        sql("SET session_replication_role = replica; INSERT INTO $.t VALUES (7)");

        assertThat(sync(replica)).containsExactly("D1", "U2", "U3", "U4", "U6", "U7");
    }

    @Test
    void capturesWhatLogicalReplicationApplies() {
        Replica replica = follow("CREATE TABLE $.t (id int PRIMARY KEY, v text)");
        TestDatabase publisher = newDatabase();
        publisher.execute(here("CREATE SCHEMA " + name + "; " + TABLE + "; CREATE PUBLICATION p FOR TABLE $.t"));
        publisher.execute("SELECT pg_create_logical_replication_slot('" + name + "', 'pgoutput')");
        db.execute(
                "CREATE SUBSCRIPTION %s CONNECTION 'host=127.0.0.1 port=%s dbname=%s user=%s password=%s' PUBLICATION p WITH (create_slot = false)"
                        .formatted(
                                name,
                                db.string("SHOW port"),
                                publisher.name(),
                                publisher.user(),
                                publisher.password()));
        try {
            awaitRows("1,2,3");
            assertThat(sync(replica)).containsExactly("U1", "U2", "U3");

            publisher.execute(here("TRUNCATE $.t; INSERT INTO $.t VALUES (4, 'd')"));
            awaitRows("4");
            assertThat(sync(replica)).containsExactly("D1", "D2", "D3", "U4");
        } finally {
            db.execute("DROP SUBSCRIPTION " + name);
        }
    }

    private void awaitRows(String ids) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> ids.equals(db.string(here("SELECT string_agg(id::text, ',' ORDER BY id) FROM $.t"))));
    }

    @Test
    void aTruncateIsADeleteOfEachRow() {
        Replica replica = follow(TABLE);

        sql("TRUNCATE $.t; INSERT INTO $.t VALUES (2, 'new')");

        assertThat(sync(replica)).containsExactly("D1", "U2", "D3");
    }

    @Test
    void aTruncateAlsoRemovesTheRowsThatItsOldSnapshotCannotSee() throws SQLException {
        Replica replica = follow(TABLE);

        try (Connection old = db.begin("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")) {
            sql("INSERT INTO $.t VALUES (4, 'unseen')");
            assertThat(sync(replica)).containsExactly("U4");
            run(old, here("TRUNCATE $.t"));
            old.commit();
        }

        assertThat(sync(replica)).containsExactly("D1", "D2", "D3", "D4");
        assertThat(sync(replica)).isEmpty();
    }

    @Test
    void followsPartitionsThatAreWrittenTruncatedMadeAndAttached() {
        Replica replica = follow(PARTITIONED);

        sql("UPDATE $.t SET id = 102 WHERE id = 2; INSERT INTO $.low VALUES (3, 'direct')");
        assertThat(sync(replica)).containsExactly("D2", "U3", "U102");

        sql("TRUNCATE $.high");
        assertThat(sync(replica)).containsExactly("D101", "D102");

        sql("""
                CREATE TABLE $.made PARTITION OF $.t FOR VALUES FROM (200) TO (300) PARTITION BY RANGE (id);
                CREATE TABLE $.nested PARTITION OF $.made DEFAULT;
                SET session_replication_role = replica; INSERT INTO $.nested VALUES (201, 'made');
                CREATE TABLE $.filled (v text, id int NOT NULL); INSERT INTO $.filled VALUES ('attached', 301);
                ALTER TABLE $.t ATTACH PARTITION $.filled FOR VALUES FROM (300) TO (400)""");
        assertThat(sync(replica)).containsExactly("U201", "U301");
        assertThat(sync(replica)).isEmpty();

        sql("TRUNCATE $.nested; UPDATE $.filled SET v = 'x'");
        assertThat(sync(replica)).containsExactly("D201", "U301");

        sql("TRUNCATE $.t");
        assertThat(sync(replica)).containsExactly("D1", "D3", "D301");
    }

    @Test
    void followsInheritanceChildrenOldAndNew() {
        Replica replica = follow(TABLE + "; CREATE TABLE $.old (extra int) INHERITS ($.t)");

        sql(
                "INSERT INTO $.old VALUES (4, 'd'); CREATE TABLE $.young () INHERITS ($.old); INSERT INTO $.young VALUES (5, 'e')");
        assertThat(sync(replica)).containsExactly("U4", "U5");

        sql("DELETE FROM $.young; TRUNCATE ONLY $.old");
        assertThat(sync(replica)).containsExactly("D4", "D5");
    }

    @Test
    void aWriterNeedsNoPrivilegeOnTheLogAndHasNone() {
        Replica replica = follow(TABLE);
        TestDatabase writer = db.newRole();
        sql("GRANT USAGE, CREATE ON SCHEMA " + name + " TO " + writer.user() + "; GRANT INSERT ON $.t TO "
                + writer.user());

        writer.execute(here("""
                CREATE FUNCTION $.clock_timestamp() RETURNS timestamptz LANGUAGE sql AS 'SELECT NULL::timestamptz';
                SET search_path = %s, pg_catalog; INSERT INTO t VALUES (4, 'd')""".formatted(name)));

        assertThat(sync(replica)).containsExactly("U4");
        assertThatThrownBy(() -> writer.execute("DELETE FROM tidemark_capture.log_" + logName()))
                .hasMessageContaining("permission denied");
    }

    @Test
    void aRowThatDeletedWhenMatchesIsADelete() {
        sql(TABLE);
        define("""
                "table":"$.t","delta":{"method":"TRIGGER","deletedWhen":{"field":"v","op":"EQ","value":"gone"}}""");
        Replica replica = loaded("reader");

        sql("UPDATE $.t SET v = 'gone' WHERE id = 1; UPDATE $.t SET v = NULL WHERE id = 2");

        assertThat(sync(replica)).containsExactly("D1", "U2");
    }

    @Test
    void deliversABulkOfChanges() {
        Replica replica = follow(TABLE);

        sql("INSERT INTO $.t SELECT g, 'bulk' FROM generate_series(4, 12000) g; DELETE FROM $.t WHERE id % 7 = 2");

        assertCopy(replica, "$.t");
    }
}
