package dev.tidemark.capture.pointer;

import dev.tidemark.contract.CaptureContract;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.JsonNode;

/** Each test gets a name for its table and entity, which stands for {@code $t} in its SQL and JSON. */
abstract class PointerTestBase extends ServiceTest {
    protected String name;

    @BeforeEach
    final void chooseName() {
        name = unique("t");
    }

    final String named(String text) {
        return text.replace("$t", name);
    }

    final void sql(String statements) {
        db.execute(named(statements));
    }

    /** Defines the entity on its table. Single quotes stand for double ones. */
    final Response define(String delta) {
        return define(connection, "'table':'$t'", delta);
    }

    final Response define(String connectionName, String origin, String delta) {
        return api.put(
                "/entities/" + name,
                json("{'connection':'" + connectionName + "'," + origin + ",'delta':{" + delta + "}}"));
    }

    final Replica reader(String subscription) {
        return reader("reader", subscription);
    }

    final Replica reader(String subscriber, String subscription) {
        Replica replica = new Replica(api, name, subscriber, "id");
        api.put(replica.path(), json("{" + subscription + "}")).expect(201);
        return replica;
    }

    /** Defines the entity on its table, and gives a reader that has loaded it. No comparison hides a fault of the pointer. */
    final Replica loaded(String delta) {
        define(delta + ",'reconcile':false").expect(201);
        Replica replica = reader("");
        replica.sync();
        return replica;
    }

    static List<String> sync(Replica replica) {
        return CaptureContract.changes(replica.sync());
    }

    static List<String> syncUntil(Replica replica, String until) {
        return CaptureContract.changes(replica.sync("?until=" + until));
    }

    final String pointer(Replica replica) {
        return api.get(replica.path()).text("/pointer");
    }

    final JsonNode lastRun(Replica replica) {
        return api.items(replica.path() + "/runs").stream()
                .max(Comparator.comparingLong(run -> run.get("number").asLong()))
                .orElseThrow();
    }

    /** Starts a run, and confirms it. */
    final List<String> run(Replica replica, String body) {
        String run = replica.path() + "/runs/"
                + api.post(replica.path() + "/runs", json(body)).expect(201).text("/number");
        List<JsonNode> rows = api.get(run + "/rows").rows();
        api.post(run + "/ack").expect(200);
        return CaptureContract.changes(rows);
    }

    static List<String> warnings(JsonNode owner) {
        return owner.path("warnings").valueStream().map(JsonNode::asString).toList();
    }

    final String json(String singleQuoted) {
        return named(singleQuoted).replace('\'', '"');
    }
}
