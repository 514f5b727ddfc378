package dev.tidemark.sink.postgres.staging;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An ETL that runs I, U and D in every cycle ends equal to the source, whatever commits late and whichever cycle fails. */
class EtlPropertyIT extends StagingTest {
    private static final int CYCLES = 10;
    private static final int KEYS = 8;

    private final Map<String, String> loaded = new TreeMap<>();
    private Random random;
    private Feed feed;

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void theEtlEndsEqualToTheSource(long seed) throws SQLException {
        random = new Random(seed);
        loaded.clear();
        feed = stage(feed("id int PRIMARY KEY, v int"), "t");
        end(startCycle(), "complete");
        for (int round = 0; round < CYCLES; round++) {
            // The late transaction has the odd keys, so that it blocks no other change.
            try (Connection late = db.begin(changes(1))) {
                db.execute(changes(0));
                if (random.nextInt(3) == 0) {
                    feed.run(random.nextBoolean() ? "DELTA" : "FULL");
                }
                int cycle = startCycle();
                List<String> source = source();
                late.commit();
                if (random.nextInt(3) == 0) {
                    feed.change(changes(0)).run("DELTA");
                }
                boolean fails = random.nextInt(3) == 0;
                etl(fails ? random.nextInt(4) : 3);
                end(cycle, fails ? "fail" : "complete").expect(200);
                if (!fails) {
                    assertThat(copy()).as("cycle %d", cycle).isEqualTo(source);
                }
            }
        }
        startCycle();
        etl(3);
        assertThat(copy()).isEqualTo(source());
    }

    /** Strict: it inserts only what it lacks, and updates and deletes only what it has. */
    private void etl(int steps) {
        List<String> both = Stream.concat(rows("t", "I", "id").stream(), rows("t", "U", "id").stream())
                .toList();
        assertThat(rows("t", "A", "id")).containsExactlyInAnyOrderElementsOf(both);
        List<String> operations = new ArrayList<>(List.of("I", "U", "D"));
        Collections.shuffle(operations, random);
        for (String operation : operations.subList(0, steps)) {
            for (String row : rows("t", operation, "id", "v")) {
                String id = row.split(" ")[0];
                String before = operation.equals("D") ? loaded.remove(id) : loaded.put(id, row);
                assertThat(before == null).as("%s of %s", operation, row).isEqualTo(operation.equals("I"));
            }
            process("t", operation).expect(200);
        }
    }

    private String changes(int parity) {
        return Stream.generate(() -> {
                    int id = 2 * random.nextInt(KEYS / 2) + parity;
                    return random.nextInt(3) == 0
                            ? "DELETE FROM %s WHERE id = %d".formatted(feed.name, id)
                            : "INSERT INTO %s VALUES (%d, %d) ON CONFLICT (id) DO UPDATE SET v = excluded.v"
                                    .formatted(feed.name, id, random.nextInt(1000));
                })
                .limit(3)
                .collect(Collectors.joining("; "));
    }

    private List<String> source() {
        return lines(db, "TABLE " + feed.name + " ORDER BY id");
    }

    private List<String> copy() {
        return List.copyOf(loaded.values());
    }
}
