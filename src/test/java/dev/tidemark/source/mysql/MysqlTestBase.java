package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.capture.trigger.HealingAssertions;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.JsonNode;

/** Gives each test a name for its table and its entity, which {@code $t} stands for in SQL and in definitions. */
abstract class MysqlTestBase extends ServiceTest {
    static final String[] TABLE = {
        "CREATE TABLE $t (id int PRIMARY KEY, v varchar(10))", "INSERT INTO $t VALUES (1, 'a'), (2, 'b'), (3, 'c')"
    };
    static final String TRIGGER = "'table':'$t','delta':{'method':'TRIGGER'}";

    /** Without the comparison, which would make up for a trigger that does not work. */
    static final String TRIGGERS_ALONE = "'table':'$t','delta':{'method':'TRIGGER','reconcile':false}";

    static final String LOG = "'table':'$t','delta':{'method':'LOG'}";

    /** Without the comparison, which would make up for a change that the log's reader has missed. */
    static final String LOG_ALONE = "'table':'$t','delta':{'method':'LOG','reconcile':false}";

    static final String ALL_VERSIONS = "{'versions':'ALL'}";

    TestMysql mysql;

    /** The name of the connection to {@link #mysql}. */
    String asRoot;

    String name;

    @BeforeAll
    final void openMysql() {
        mysql = TestMysql.create();
        asRoot = connection(mysql.settings());
    }

    @BeforeEach
    final void chooseName() {
        name = unique("t");
    }

    String named(String text) {
        return text.replace("$t", name);
    }

    void sql(String... statements) {
        mysql.execute(Stream.of(statements).map(this::named).toArray(String[]::new));
    }

    /** @param fields JSON with single quotes */
    Response put(String connectionName, String fields) {
        return api.put(
                "/entities/" + name,
                "{\"connection\":\"" + connectionName + "\"," + named(fields).replace('\'', '"') + "}");
    }

    /** Defines the entity, and gives a subscriber whose initial load is confirmed. */
    Replica follow(String connectionName, String fields) {
        put(connectionName, fields).expect(201);
        return loaded("reader");
    }

    Replica follow(String fields) {
        return follow(asRoot, fields);
    }

    Replica loaded(String subscriber) {
        Replica replica = new Replica(api, name, subscriber, "id");
        replica.sync();
        return replica;
    }

    /** @param settings JSON with single quotes */
    Replica loaded(String subscriber, String settings) {
        api.put("/subscriptions/" + name + "/" + subscriber, settings.replace('\'', '"'))
                .expect(201);
        return loaded(subscriber);
    }

    /** The next delta, which is no load: each row as its operation, its id, and the column v before and after. */
    List<String> steps(Replica replica) {
        Response delta = api.post(replica.path() + "/delta?ack=auto").expect(200);
        assertThat(delta.header("Tidemark-Run-Type")).isEqualTo("DELTA");
        return delta.rows().stream()
                .map(row -> row.get("_op").asString() + row.get("id") + " "
                        + row.at("/_before/v").asString("-") + ">"
                        + row.path("v").asString("-"))
                .toList();
    }

    /** Each row as its operation and id, such as U2, in the order of delivery. */
    static List<String> sync(Replica replica) {
        return changes(replica.sync());
    }

    static List<String> changes(List<JsonNode> rows) {
        return rows.stream()
                .map(row -> row.get("_op").asString() + row.get("id").asString())
                .toList();
    }

    /** Starts a run and gives it, complete and confirmed. */
    JsonNode run(Replica replica, String type) {
        Response run =
                api.post(replica.path() + "/runs", "{\"type\":\"%s\"}", type).expect(201);
        String path = replica.path() + "/runs/" + run.text("/number");
        replica.apply(api.get(path + "/rows"));
        api.post(path + "/ack").expect(200);
        return run.json();
    }

    static List<String> warnings(JsonNode entityOrRun) {
        return entityOrRun.path("warnings").values().stream()
                .map(JsonNode::asString)
                .toList();
    }

    void assertCopy(Replica replica, String relation) throws SQLException {
        try (Connection reader = mysql.connect()) {
            replica.assertMatches(reader, named("SELECT * FROM " + relation));
        }
    }

    void assertHeals(Replica replica, String reason, String relation) throws SQLException {
        HealingAssertions.assertLoadsAgain(api, replica, reason);
        assertCopy(replica, relation);
    }

    /** For all versions, whose rows have fields that the source lacks. */
    void assertLoadsAgain(Replica replica, String reason) {
        HealingAssertions.assertLoadsAgain(api, replica, reason);
    }

    /** The name of the log of {@code $t}, as its insert trigger has it. */
    String logName() throws SQLException {
        return mysql.strings(
                        named("SELECT TRIGGER_NAME FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA = DATABASE()"
                                + " AND EVENT_OBJECT_TABLE = '$t' AND EVENT_MANIPULATION = 'INSERT'"))
                .get(0)
                .replaceAll("^tidemark_|_insert$", "");
    }
}
