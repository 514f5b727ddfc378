package dev.tidemark.capture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.contract.TestSource;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/**
 * Whatever writers, DDL and the reader do, one undisturbed comparison makes the copy equal to the source. Unless DDL
 * or a resumed FULL run came before it, it reads few rows. {@code -Dtidemark.compare.seed} gives other histories.
 */
@Tag("slow")
class ShortcutPropertyIT extends ShortcutTest {
    private static final int ROUNDS = Integer.getInteger("tidemark.compare.rounds", 12);
    private static final int BUSY_IDS = 24;
    private static final List<String> SHOWN = List.of("id", "val", "seq", "mood", "extra");

    private static final String TABLE = """
            CREATE TYPE $t_mood AS ENUM ('m0');
            CREATE TABLE $t_big (id int, code char(4) GENERATED ALWAYS AS (%s) STORED, val text DEFAULT 'A',
                seq bigserial, amount numeric DEFAULT 0, mood $t_mood DEFAULT 'm0', extra int DEFAULT 0,
                PRIMARY KEY (%s)) %s;
            INSERT INTO $t_big (id) SELECT generate_series(1, $rows);
            ANALYZE $t_big""";
    private static final String PARTITIONS = """
            PARTITION BY HASH (id);
            CREATE TABLE $t_0 PARTITION OF $t_big FOR VALUES WITH (MODULUS 2, REMAINDER 0);
            CREATE TABLE $t_1 PARTITION OF $t_big FOR VALUES WITH (MODULUS 2, REMAINDER 1)""";

    private final Map<String, String> copy = new HashMap<>();
    private Random random;
    private Replica replica;
    private int label;

    /** After a FULL run that was resumed, all keys of its first attempt are sent again. */
    private boolean resumedFull;

    /** The code in the third line sorts otherwise in the source than in the ledger. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1 | DELTA     | id       | 'a'                       | false | {"method":"COMPARE"}
            2 | DELTA     | code, id | chr(97 + id / 1000)       | false | {"method":"NUMERIC","field":"seq","guard":false,"deletedWhen":[{"field":"val","op":"EQ","value":"D"}]}
            3 | DELTA     | code, id | chr(97 - id % 2 * 31)     | false | {"method":"COMPARE"}
            4 | RECONCILE | id       | 'a'                       | true  | {"method":"NUMERIC","field":"seq","guard":false,"safetyUpper":5}
            """)
    void theCopyEqualsTheSourceAfterFewReads(
            long seed, String comparing, String key, String code, boolean partitioned, String delta) throws Exception {
        random = new Random(seed + Long.getLong("tidemark.compare.seed", 0));
        label = 0;
        prepare(TABLE.formatted(code, key, partitioned ? PARTITIONS : ""));
        defineBig(connection, "\"decimals\":{\"amount\":{\"precision\":3,\"scale\":0}},\"delta\":" + delta, 201);
        boolean filtered = seed > 1;
        replica = reader(filtered ? "{\"filters\":[{\"field\":\"val\",\"op\":\"NE\",\"value\":\"C\"}]}" : "{}", "id");
        String live = "SELECT concat_ws(' ', %s) FROM %s_big WHERE val NOT IN ('%s', '%s')"
                .formatted(String.join(", ", SHOWN), table, filtered ? "C" : "", delta.contains("When") ? "D" : "");
        sync("DELTA");
        sync(comparing);

        try (Connection lingering = db.begin("SELECT")) {
            for (int round = 0; round < ROUNDS; round++) {
                boolean altered = random.nextInt(5) == 0;
                resumedFull = false;
                if (altered) {
                    lingering.commit();
                    alter();
                }
                for (int runs = random.nextInt(3); runs > 0; runs--) {
                    write(lingering);
                    spendBudget(random.nextBoolean());
                    String type = List.of("DELTA", comparing, "FULL", "REPEAT").get(random.nextInt(4));
                    disturb(type, altered || type.equals("FULL") || type.equals("REPEAT"), lingering);
                }
                write(lingering);
                spendBudget(false);

                sync(comparing);

                assertCopyIs(live, round);
                if (altered || resumedFull) {
                    sync(comparing);
                } else {
                    assertThat(rowsRead(replica)).as("round %d", round).isLessThan(ROWS / 20);
                }
            }
        }
    }

    private void sync(String type) {
        apply(confirm(replica, launch(type, true)));
    }

    private void alter() {
        prepare(
                switch (random.nextInt(5)) {
                    case 0 -> "ALTER TYPE $t_mood RENAME VALUE 'm%d' TO 'm%d'".formatted(label, ++label);
                    case 1 -> "ALTER TABLE $t_big DROP extra, ADD extra int DEFAULT " + random.nextInt(100);
                    case 2 -> "ALTER TABLE $t_big ALTER extra TYPE int USING extra + id % 2";
                    case 3 -> "VACUUM (FULL, FREEZE) $t_big";
                    default ->
                        "CREATE TEMP TABLE kept AS TABLE $t_big; TRUNCATE $t_big;"
                                + "INSERT INTO $t_big (id, val, seq) SELECT id, val, seq FROM kept WHERE id % 997 > 0";
                });
    }

    /** A run that may fail half way, at an amount that is too large, and is then resumed or cancelled. */
    private void disturb(String type, boolean many, Connection lingering) throws IOException, SQLException {
        String trap = "UPDATE $t_big SET amount = %d WHERE id = " + busyId(0);
        sql(trap.formatted(random.nextBoolean() ? 1000 : 0));
        Response started = launch(type, many);
        sql(trap.formatted(0));
        if (started.status() != 201) {
            assertThat(started.code()).isEqualTo("INVALID_VALUE");
            write(lingering);
            if (!type.equals("REPEAT") && random.nextBoolean()) {
                List<JsonNode> stored = cancel(replica);
                stored.subList(0, random.nextInt(stored.size() + 1)).forEach(this::apply);
                return;
            }
            resumedFull |= type.equals("FULL");
            started = launch(type, many);
        }
        Response rows = confirm(replica, started);
        if (!Set.of("FULL", "REPEAT").contains(type) || random.nextBoolean()) {
            apply(rows);
        }
    }

    /** There are few ids and values, so that rows often return to what they were. */
    private void write(Connection lingering) throws SQLException {
        for (int i = 0; i < 10; i++) {
            int writer = random.nextInt(2);
            int id = busyId(writer);
            String statement = switch (random.nextInt(6)) {
                case 0, 1 -> "DELETE FROM $t_big WHERE id = " + id;
                case 2 ->
                    "UPDATE $t_big SET id = %d WHERE id = %d AND NOT EXISTS (SELECT FROM $t_big WHERE id = %1$d)"
                            .formatted(busyId(writer), id);
                default ->
                    "DELETE FROM $t_big WHERE id = %d; INSERT INTO $t_big (id, val, seq) VALUES (%1$d, '%s', %s)"
                            .formatted(id, (char) ('A' + random.nextInt(4)), random.nextBoolean() ? "DEFAULT" : "0");
            };
            if (writer == 0) {
                sql(statement);
            } else {
                TestSource.execute(lingering, "SAVEPOINT s; " + statement.replace("$t", table));
            }
        }
        switch (random.nextInt(4)) {
            case 0, 1 -> lingering.commit();
            case 2 -> lingering.rollback();
            default -> {}
        }
    }

    /** Each writer has ids of its own all over the table, so that neither waits for the other. */
    private int busyId(int writer) {
        return random.nextInt(BUSY_IDS / 2) * (2 * ROWS / BUSY_IDS) + writer;
    }

    private Response launch(String type, boolean many) {
        return api.post(replica.path() + "/runs", "{\"type\":\"%s\",\"packageRows\":%d}", type, many ? 1000 : 2);
    }

    private void assertCopyIs(String query, int round) {
        Set<String> extra = new HashSet<>(copy.values());
        List<String> missing =
                db.strings(query).stream().filter(row -> !extra.remove(row)).toList();
        assertThat(missing).as("missing in round %d", round).isEmpty();
        assertThat(extra).as("extra in round %d", round).isEmpty();
    }

    private void apply(Response run) {
        if ("true".equals(run.header("Tidemark-Replace"))) {
            copy.clear();
        }
        Set<JsonNode> ids = new HashSet<>();
        for (JsonNode row : run.rows()) {
            assertThat(ids.add(row.get("id"))).as("each key comes once").isTrue();
            apply(row);
        }
    }

    private void apply(JsonNode row) {
        String id = row.get("id").asString();
        if (row.get("_op").asString().equals("D")) {
            copy.remove(id);
        } else {
            copy.put(id, SHOWN.stream().map(name -> row.get(name).asString()).collect(Collectors.joining(" ")));
        }
    }
}
