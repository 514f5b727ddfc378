package dev.tidemark.store.spill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.engine.NumberedRows;
import dev.tidemark.rows.KeyRange;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.util.unit.DataSize;

class SplitsIT extends NumberedRows {

    @Test
    void boundsAreEncryptedAndGoWithTheirRun() {
        define();
        subscribe("{}");
        runWith(1, 1);
        String key = Base64.getEncoder().encodeToString(new byte[32]);
        Splits splits = new Splits(
                STATE.jdbc(), new Keyring(new SpillSettings(DataSize.ofMegabytes(1), Map.of("k", key), "k")));
        List<String> ann = List.of("ann@example.com", "1");
        List<String> bob = List.of("bob@example.com", "2");

        splits.plan(runId(1), List.of(ann, bob));
        splits.finish(runId(1), splits.unfinished(runId(1)).get(0));

        assertThat(splits.unfinished(runId(1)))
                .containsExactly(new Split(2, new KeyRange(ann, bob)), new Split(3, new KeyRange(bob, List.of())));
        String stored = "SELECT encode(last_key, 'escape') FROM spill_split WHERE run_id = " + runId(1);
        assertThat(STATE.strings(stored)).hasSize(3).noneMatch(bound -> bound.contains("example"));
        api.delete(reader + "?force=true").expect(200);
        assertThat(STATE.strings(stored)).isEmpty();
    }
}
