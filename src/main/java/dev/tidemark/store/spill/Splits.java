package dev.tidemark.store.spill;

import dev.tidemark.input.Json;
import dev.tidemark.rows.KeyRange;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The stored splits of runs. Their bounds are row data, so they are encrypted as packages are. */
@Repository
public class Splits {
    private final JdbcClient state;
    private final Keyring keyring;

    private record Stored(int number, List<String> lastKey, boolean finished) {}

    Splits(JdbcClient state, Keyring keyring) {
        this.state = state;
        this.keyring = keyring;
    }

    /**
     * Replaces the run's splits, in the caller's transaction.
     *
     * @param points the last key of each split but the last, ascending
     */
    public void plan(long runId, List<List<String>> points) {
        deleteOf(runId);
        String keyId = keyring.activeKey();
        for (int number = 1; number <= points.size() + 1; number++) {
            byte[] key = Json.MAPPER.writeValueAsBytes(number <= points.size() ? points.get(number - 1) : List.of());
            state.sql("INSERT INTO spill_split (run_id, number, key_id, last_key) VALUES (?, ?, ?, ?)")
                    .params(runId, number)
                    .param(keyId)
                    .param(keyId == null ? key : keyring.seal(keyId, place(runId, number), key))
                    .update();
        }
    }

    /** In key order, each as it was planned. */
    public List<Split> unfinished(long runId) {
        List<Stored> all = state.sql(
                        "SELECT number, key_id, last_key, finished FROM spill_split WHERE run_id = ? ORDER BY number")
                .param(runId)
                .query((row, index) -> new Stored(
                        row.getInt(1),
                        open(runId, row.getInt(1), row.getString(2), row.getBytes(3)),
                        row.getBoolean(4)))
                .list();
        List<Split> splits = new ArrayList<>();
        List<String> after = List.of();
        for (Stored stored : all) {
            if (!stored.finished()) {
                splits.add(new Split(stored.number(), new KeyRange(after, stored.lastKey())));
            }
            after = stored.lastKey();
        }
        return splits;
    }

    public void finish(long runId, Split split) {
        state.sql("UPDATE spill_split SET finished = true WHERE run_id = ? AND number = ?")
                .params(runId, split.number())
                .update();
    }

    /**
     * The number of the last package of each split that has one. It is empty for a run whose packages are one stream,
     * whatever an earlier attempt has planned.
     */
    public Map<Integer, Integer> lastPackages(long runId) {
        return state
                .sql(
                        "SELECT split, max(number) FROM spill_package WHERE run_id = ? AND split IS NOT NULL GROUP BY split")
                .param(runId)
                .query((row, index) -> Map.entry(row.getInt(1), row.getInt(2)))
                .list()
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    void deleteOf(long runId) {
        state.sql("DELETE FROM spill_split WHERE run_id = ?").param(runId).update();
    }

    private List<String> open(long runId, int number, @Nullable String keyId, byte[] stored) {
        byte[] json = keyId == null ? stored : keyring.open(keyId, place(runId, number), stored);
        return Json.readList(new String(json, StandardCharsets.UTF_8), String.class);
    }

    private static byte[] place(long runId, int number) {
        return ("split:" + runId + ":" + number).getBytes(StandardCharsets.UTF_8);
    }
}
