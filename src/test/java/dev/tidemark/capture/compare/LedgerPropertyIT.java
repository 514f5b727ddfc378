package dev.tidemark.capture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Whatever writers and the reader do, one undisturbed comparison makes the reader's copy equal to the source. */
class LedgerPropertyIT extends LedgerTest {
    private static final int ROUNDS = 25;

    private final Map<Integer, String> copy = new TreeMap<>();

    @ParameterizedTest
    @CsvSource({"COMPARE, 1", "RECONCILE, 3", "POINTER, 5"})
    void theCopyEndsEqualToTheSource(String method, long seed) throws Exception {
        Random random = new Random(seed);
        boolean pointer = !method.equals("COMPARE");
        String comparing = method.equals("RECONCILE") ? method : "DELTA";
        Replica replica = subscribe(pointer ? POINTER.replace("}", ",\"guard\":false}") : COMPARE, """
                {"filters":[{"field":"val","op":"NE","value":"C"}]}""");
        apply(run(replica, "DELTA"));
        try (RandomWrites writes = new RandomWrites(db, table, random)) {
            for (int round = 0; round < ROUNDS; round++) {
                write(writes);
                spendBudget(random.nextBoolean());
                disturb(replica, List.of("DELTA", comparing, "FULL", "REPEAT").get(random.nextInt(4)), writes, random);
                write(writes);
                if (random.nextBoolean() || round == ROUNDS - 1) {
                    spendBudget(false);
                    apply(run(replica, comparing));
                    assertThat(copy.values())
                            .as("round %d", round)
                            .containsExactlyElementsOf(db.strings("SELECT concat_ws(' ', id, val, seq) FROM " + table
                                    + " WHERE val <> 'C' ORDER BY id"));
                }
            }
        }
        assertThat(run(replica, comparing).rows()).isEmpty();
    }

    /** A run that may fail half way, and is then resumed or cancelled. */
    private void disturb(Replica replica, String type, RandomWrites writes, Random random) throws Exception {
        sql("INSERT INTO $t_trap SELECT generate_series(" + random.nextInt(RandomWrites.IDS * 3 / 2) + ", 99)");
        Response started = start(replica, type);
        liftTrap();
        if (started.status() != 201) {
            started.expect(422, "INVALID_KEY");
            write(writes);
            if (!type.equals("REPEAT") && random.nextBoolean()) {
                List<JsonNode> stored = cancel(replica);
                stored.subList(0, random.nextInt(stored.size() + 1)).forEach(this::apply);
                return;
            }
            started = start(replica, type);
        }
        Response rows = confirm(replica, started);
        if (!Set.of("FULL", "REPEAT").contains(type) || random.nextBoolean()) {
            apply(rows);
        }
    }

    private static void write(RandomWrites writes) throws SQLException {
        for (int i = 0; i < 12; i++) {
            writes.step();
        }
    }

    private void apply(Response run) {
        if ("true".equals(run.header("Tidemark-Replace"))) {
            copy.clear();
        }
        assertThat(run.rows()).extracting(row -> row.get("id")).doesNotHaveDuplicates();
        run.rows().forEach(this::apply);
    }

    private void apply(JsonNode row) {
        int id = row.get("id").asInt();
        if (row.get("_op").asString().equals("D")) {
            copy.remove(id);
        } else {
            copy.put(id, id + " " + row.get("val").asString() + " " + row.get("seq"));
        }
    }
}
