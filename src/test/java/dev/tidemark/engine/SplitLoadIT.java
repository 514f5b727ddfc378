package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.contract.Wire;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loads of a table that is large enough to be read as splits. */
class SplitLoadIT extends NumberedRows {
    private static final int ROWS = 210_000;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"method\":\"TRIGGER\"}",
                "{\"method\":\"NUMERIC\",\"field\":\"id\",\"guard\":false,\"reconcile\":true}"
            })
    void aCutLoadGoesOnWithItsUnfinishedSplitAndKeepsItsOffsets(String delta) throws IOException {
        fill(1, ROWS);
        try (Wire wire = new Wire(db.settings())) {
            api.put("/entities/" + entity, """
                    {"connection":"%s","table":"%s","delta":%s}""", connection(wire.settings()), table, delta)
                    .expect(201);
            subscribe("{\"packageRows\":10000}");

            // One connection stalls, so only a second one can finish a split.
            wire.stallAfter(2_000_000);
            api.header("Prefer", "wait=0").post(reader + "/runs").expect(202);
            await().until(() -> splits("finished") == 1);
            wire.cut();
            await().until(() -> run(1).text("/status").equals("FAILED"));
            assertThat(splits("true")).isEqualTo(2);
            String packages = "SELECT checksum FROM spill_package WHERE run_id = " + runId(1) + " ORDER BY number";
            List<String> before = STATE.strings(packages);
            long storedRows = run(1).json().get("rows").asLong();
            db.execute("UPDATE " + table + " SET note = 'later' WHERE id % 10000 = 0");

            api.header("Prefer", "wait=120").post(reader + "/runs").expect(201);

            assertThat(STATE.strings(packages)).startsWith(before.toArray(String[]::new));
            List<String> lines = api.get(reader + "/runs/1/rows").lines();
            assertThat(lines.stream().map(SplitLoadIT::id).sorted().toList()).isEqualTo(range(1, ROWS));
            assertThat(lines.subList(0, (int) storedRows)).noneMatch(line -> line.contains("later"));
            List<Long> stale = lines.stream()
                    .filter(line -> !line.contains("later"))
                    .map(SplitLoadIT::id)
                    .filter(id -> id % 10_000 == 0)
                    .toList();
            api.post(reader + "/runs/1/ack").expect(200);
            if (delta.contains("reconcile")) {
                api.post(reader + "/runs", "{\"type\":\"RECONCILE\"}").expect(201);
                assertThat(ids(api.get(reader + "/runs/2/rows"))).containsExactlyInAnyOrderElementsOf(stale);

                // The splits of a FULL run share one look-up, and must leave no key in doubt.
                assertThat(api.header("Prefer", "wait=120")
                                .post(reader + "/runs", "{\"type\":\"FULL\"}")
                                .expect(201)
                                .text("/rows"))
                        .isEqualTo("" + ROWS);
                assertThat(STATE.number("SELECT count(*) FROM spill_split WHERE run_id = ?", runId(3)))
                        .isEqualTo(2);
                assertThat(api.post(reader + "/runs", "{\"type\":\"RECONCILE\"}")
                                .expect(201)
                                .text("/rows"))
                        .isEqualTo("0");
            } else {
                assertThat(ids(api.post(reader + "/delta"))).containsAll(stale);
            }
            api.delete(reader + "?force=true").expect(200);
        }
    }

    @Test
    void aLoadThatTheFirstReleaseLeftHalfDoneGoesOnInKeyOrder() throws IOException {
        fill(1, 20_000);
        try (Wire wire = new Wire(db.settings())) {
            api.put("/entities/" + entity, """
                    {"connection":"%s","table":"%s","delta":{"method":"NONE"}}""", connection(wire.settings()), table)
                    .expect(201);
            subscribe("{\"packageRows\":5000}");
            wire.stallAfter(250_000);
            api.header("Prefer", "wait=0").post(reader + "/runs").expect(202);
            await().until(() -> run(1).json().get("packages").asInt() > 0);
            wire.cut();
            await().until(() -> run(1).text("/status").equals("FAILED"));
            STATE.execute("""
                    UPDATE run SET schema_json = regexp_replace(schema_json, ',"traits":\\[[^]]*]', '', 'g') WHERE id = ?""", runId(1));
            fill(20_001, ROWS);

            api.header("Prefer", "wait=120").post(reader + "/runs").expect(201);

            assertThat(api.get(reader + "/runs/1/rows").lines().stream()
                            .map(SplitLoadIT::id)
                            .toList())
                    .isEqualTo(range(1, ROWS));
        }
    }

    private void fill(int first, int last) {
        db.execute("INSERT INTO %1$s SELECT generate_series(%2$d, %3$d); ANALYZE %1$s".formatted(table, first, last));
    }

    private long splits(String condition) {
        return STATE.number("SELECT count(*) FROM spill_split WHERE run_id = ? AND " + condition, runId(1));
    }

    private static long id(String line) {
        return Long.parseLong(line, line.indexOf("\"id\":") + 5, line.indexOf(",\"note\""), 10);
    }
}
