package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.trigger.HealingAssertions;
import dev.tidemark.contract.CaptureContract;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.JsonNode;

/** Gives each test a schema and an entity of its own. {@code $.} stands for the schema in SQL and in definitions. */
abstract class LogTestBase extends ServiceTest {
    static final String TABLE =
            "CREATE TABLE $.t (id int PRIMARY KEY, v text); INSERT INTO $.t VALUES (1, 'a'), (2, 'b'), (3, 'c')";
    static final String ON_TABLE = """
        "table":"$.t","delta":{"method":"LOG"}""";
    static final String ALL = """
        {"versions":"ALL"}""";

    String name;

    /** The connection that may make a slot. */
    String logged;

    @BeforeAll
    final void allowASlot() {
        logged = connection(db.settings().withUnboundedSlot());
    }

    @BeforeEach
    final void createSchema() {
        name = unique("s");
        db.execute("CREATE SCHEMA " + name);
    }

    /** The server has few slots, and other classes need theirs. */
    @AfterEach
    final void dropSubscriptions() {
        STATE.strings("SELECT entity || '/' || subscriber FROM subscription WHERE starts_with(entity, ?)", name)
                .forEach(subscription -> api.delete("/subscriptions/" + subscription + "?force=true"));
    }

    String here(String text) {
        return text.replace("$.", name + ".");
    }

    void sql(String statements) {
        db.execute(here(statements));
    }

    Response put(String entity, String connectionName, String fields) {
        return api.put("/entities/" + entity, "{\"connection\":\"" + connectionName + "\"," + here(fields) + "}");
    }

    Replica follow(String ddl) {
        return follow(ddl, ON_TABLE, "{}");
    }

    Replica follow(String ddl, String fields, String settings) {
        sql(ddl);
        put(name, logged, fields).expect(201);
        return loaded("reader", settings);
    }

    Replica loaded(String subscriber, String settings) {
        Replica replica = new Replica(api, name, subscriber, "id");
        api.put(replica.path(), settings).expect(201);
        replica.sync();
        return replica;
    }

    /** The next run's rows, among which a key may repeat. */
    List<JsonNode> next(Replica replica) {
        return api.post(replica.path() + "/delta?ack=auto").rows();
    }

    static List<String> sync(Replica replica) {
        return CaptureContract.changes(replica.sync());
    }

    void assertCopy(Replica replica, String relation) {
        replica.sync();
        replica.assertMatches(db, here("SELECT * FROM " + relation));
    }

    void assertLoadsAgain(Replica replica, String reason) {
        HealingAssertions.assertLoadsAgain(api, replica, reason);
        replica.assertMatches(db, here("SELECT * FROM $.t"));
    }

    List<String> slots() {
        return db.strings("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()");
    }

    String identity(String table) {
        return db.string("SELECT relreplident FROM pg_class WHERE oid = ?::regclass", here(table));
    }

    boolean isAtLeast(int version) {
        return db.number("SHOW server_version_num") >= version * 10_000L;
    }
}
