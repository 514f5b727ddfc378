package dev.tidemark.capture.trigger.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Replica;
import dev.tidemark.support.TestDatabase;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A logical replica that subscribes to all tables of the source never stops because of ours. */
class PublicationIT extends TriggerTestBase {
    private TestDatabase standby;

    @BeforeEach
    void useAFreshDatabase() {
        db = newDatabase();
        connection = connection(db);
        db.execute("CREATE SCHEMA " + name);
        sql(TABLE);
        define(ON_TABLE);
    }

    @AfterEach
    void dropTheReplica() {
        standby.execute("DROP SUBSCRIPTION " + name);
        standby.close();
    }

    @Test
    void refusesToMakeATableThatTheReplicaLacks() {
        replicate();

        assertThat(put(name + "b", connection, ON_TABLE)
                        .expect(422, "INVALID_DEFINITION")
                        .detail())
                .contains("FOR ALL TABLES", name);
        assertThat(api.post("/subscriptions/" + name + "/reader/delta")
                        .expect(422, "INVALID_DEFINITION")
                        .detail())
                .contains("FOR ALL TABLES");
        assertThatThrownBy(() -> runScript("")).hasMessageContaining("FOR ALL TABLES");

        assertThat(db.string("SELECT to_regnamespace('tidemark_capture')")).isNull();
        assertReplicaGoesOn();
    }

    @Test
    void aReplicaThatCameLaterGoesOnThroughPruningHealingAndRemoval() {
        Replica replica = loaded("reader");
        replicate();

        sql("DELETE FROM $.t WHERE id = 1");
        assertThat(sync(replica)).containsExactly("D1");
        sql("DELETE FROM $.t WHERE id = 2");
        assertThat(sync(replica)).containsExactly("D2");
        maintain("reader");
        sql("ALTER TABLE $.t DISABLE TRIGGER USER; UPDATE $.t SET v = 'unseen'");
        assertHeals(replica, "disabled");
        api.delete(replica.path()).expect(200);

        assertReplicaGoesOn();
    }

    /** The replica starts as a copy of the source, with whatever is installed there by then. */
    private void replicate() {
        db.refuseConnections();
        standby = TestDatabase.create("TEMPLATE " + db.name());
        db.allowConnections();
        db.execute("CREATE PUBLICATION " + name + " FOR ALL TABLES");
        db.execute("SELECT pg_create_logical_replication_slot('" + name + "', 'pgoutput')");
        standby.execute("""
                CREATE SUBSCRIPTION %s CONNECTION 'host=127.0.0.1 port=%s dbname=%s user=%s password=%s'
                PUBLICATION %1$s WITH (create_slot = false, copy_data = false)""".formatted(name, db.string("SHOW port"), db.name(), db.user(), db.password()));
    }

    private void assertReplicaGoesOn() {
        sql("INSERT INTO $.t VALUES (9, 'last')");
        await().until(() -> standby.number(here("SELECT count(*) FROM $.t WHERE id = 9")) == 1);
    }
}
