package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.capture.trigger.HealingAssertions;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.scheduling.CaptureUpkeep;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.beans.factory.annotation.Autowired;

/** Gives each test a schema of its own, which {@code $} stands for in SQL and in definitions. */
abstract class TriggerTestBase extends ServiceTest {

    static final String TABLE =
            "CREATE TABLE $.t (id int PRIMARY KEY, v text); INSERT INTO $.t VALUES (1, 'a'), (2, 'b'), (3, 'c')";

    static final String PARTITIONED = """
            CREATE TABLE $.t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
            CREATE TABLE $.low PARTITION OF $.t FOR VALUES FROM (0) TO (100);
            CREATE TABLE $.high PARTITION OF $.t FOR VALUES FROM (100) TO (200);
            INSERT INTO $.t VALUES (1, 'a'), (2, 'b'), (101, 'c')""";

    static final String ON_TABLE = """
            "table":"$.t","delta":{"method":"TRIGGER"}""";

    /** The schema, and the name of the entity that {@link #define(String)} makes. */
    String name;

    @Autowired
    private CaptureUpkeep upkeep;

    @BeforeEach
    final void createSchema() {
        name = unique("s");
        db.execute("CREATE SCHEMA " + name);
    }

    /** The service would check each of them every two seconds, for as long as the class runs. */
    @AfterEach
    final void dropSubscriptions() {
        STATE.strings("SELECT entity || '/' || subscriber FROM subscription WHERE entity = ?", name)
                .forEach(subscription -> api.delete("/subscriptions/" + subscription + "?force=true"));
    }

    /** A dollar sign before a dot is the schema. */
    String here(String text) {
        return text.replace("$.", name + ".");
    }

    void sql(String statements) {
        db.execute(here(statements));
    }

    Response put(String entity, String connectionName, String fields) {
        return api.put("/entities/" + entity, "{\"connection\":\"" + connectionName + "\"," + here(fields) + "}");
    }

    Response define(String fields) {
        return put(name, connection, fields).expect(201);
    }

    /** A subscriber whose initial load is confirmed. */
    Replica loaded(String subscriber, String... key) {
        Replica replica = new Replica(api, name, subscriber, key.length == 0 ? new String[] {"id"} : key);
        replica.sync();
        return replica;
    }

    Replica follow(String ddl) {
        sql(ddl);
        define(ON_TABLE);
        return loaded("reader");
    }

    static List<String> sync(Replica replica) {
        return replica.sync().stream()
                .map(row -> row.get("_op").asString() + row.get("id").asString())
                .toList();
    }

    void assertCopy(Replica replica, String relation) {
        replica.sync();
        replica.assertMatches(db, here("SELECT * FROM " + relation));
    }

    void assertHeals(Replica replica, String reason, String relation) {
        HealingAssertions.assertLoadsAgain(api, replica, reason);
        replica.assertMatches(db, here("SELECT * FROM " + relation));
    }

    void assertHeals(Replica replica, String reason) {
        assertHeals(replica, reason, "$.t");
    }

    void reinit(Replica replica) {
        api.post(replica.path() + "/reinit").expect(200);
        replica.sync();
    }

    void maintain(String subscriber) {
        upkeep.maintain(new SubscriptionId(name, subscriber));
    }

    /** The name of the log of {@code $.t}. */
    String logName() {
        return db.string("SELECT name FROM tidemark_capture.change_log WHERE source_table = ?", here("$.t"));
    }

    long loggedRows() {
        return db.number("SELECT count(*) FROM tidemark_capture.log_" + logName() + " WHERE xid > '0'");
    }

    static void run(Connection session, String statements) throws SQLException {
        try (Statement statement = session.createStatement()) {
            statement.execute(statements);
        }
    }

    void runScript(String query) {
        db.execute(api.get("/entities/" + name + "/capture-script" + query)
                .expect(200)
                .body());
    }
}
