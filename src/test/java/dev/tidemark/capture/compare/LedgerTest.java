package dev.tidemark.capture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.store.spill.Spill;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

/** The base of tests on a table of ten rows, whose runs can be made to fail half way. */
abstract class LedgerTest extends ServiceTest {
    protected static final String COMPARE = "{\"method\":\"COMPARE\"}";
    protected static final String POINTER = "{\"method\":\"NUMERIC\",\"field\":\"seq\"}";

    protected String table;

    @Autowired
    private Runs runs;

    @Autowired
    private Spill spill;

    @BeforeEach
    final void createTable() {
        table = unique("t");
        sql("""
                CREATE TABLE $t (id int PRIMARY KEY, val text, seq bigserial);
                CREATE TABLE $t_trap (id int);
                CREATE VIEW $t_view AS TABLE $t UNION ALL SELECT * FROM $t WHERE id IN (TABLE $t_trap);
                INSERT INTO $t SELECT generate_series(1, 10), 'A'""");
    }

    protected final void sql(String statements) {
        db.execute(statements.replace("$t", table));
    }

    /** Until it is lifted, the view has this key twice, which fails a run when it gets there. */
    protected final void trap(int id) {
        sql("INSERT INTO $t_trap VALUES (" + id + ")");
    }

    protected final void liftTrap() {
        sql("DELETE FROM $t_trap");
    }

    protected final Response define(String delta) {
        return api.put("/entities/" + table, """
                {"connection":"%s","table":"%s_view","key":["id"],"delta":%s}""", connection, table, delta);
    }

    protected final Replica subscribe(String delta, String settings) {
        define(delta).expect(201);
        Replica replica = new Replica(api, table, "reader", "id");
        api.put(replica.path(), settings).expect(201);
        return replica;
    }

    protected final Response start(Replica replica, String type) {
        return api.post(replica.path() + "/runs", "{\"type\":\"%s\",\"packageRows\":2}", type);
    }

    /** Completes and confirms a run. */
    protected final Response run(Replica replica, String type) {
        return confirm(replica, start(replica, type));
    }

    protected final Response confirm(Replica replica, Response started) {
        String run = replica.path() + "/runs/" + started.expect(201).text("/number");
        Response rows = api.get(run + "/rows");
        api.post(run + "/ack").expect(200);
        return rows;
    }

    /** Cancels the failed run, and gives the rows that a streaming reader may have had from it. */
    protected final List<JsonNode> cancel(Replica replica) throws IOException {
        long number = STATE.number("SELECT number FROM run WHERE entity = ? AND status = 'FAILED'", table);
        RunView run = runs.get(new SubscriptionId(table, "reader"), number);
        List<JsonNode> stored = new ArrayList<>();
        for (int i = 1; i <= run.packages(); i++) {
            spill.read(
                    run.id(),
                    i,
                    frame -> new String(frame.lines(), 0, frame.bytes(), StandardCharsets.UTF_8)
                            .lines()
                            .forEach(line -> stored.add(Response.parse(line))));
        }
        api.post(replica.path() + "/runs/" + number + "/cancel").expect(200);
        return stored;
    }

    /** Gives a reader that has loaded the ten rows. */
    protected final Replica loaded(String delta) {
        return loaded(delta, "{}");
    }

    protected final Replica loaded(String delta, String settings) {
        Replica replica = subscribe(delta, settings);
        assertThat(replica.sync()).hasSize(10);
        return replica;
    }

    /** Makes deltas go without a comparison, or with one again. */
    protected final void spendBudget(boolean spent) {
        STATE.execute(
                "UPDATE ledger SET debt_millis = ? WHERE subscription_id IN (SELECT id FROM subscription WHERE entity = ?)",
                spent ? 1L << 40 : 0,
                table);
    }

    protected static List<String> sync(Replica replica) {
        return changes(replica.sync());
    }

    protected static List<String> changes(List<JsonNode> rows) {
        return rows.stream()
                .map(row -> row.get("_op").asString() + row.get("id").asString())
                .toList();
    }
}
