package dev.tidemark.capture.pointer.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.capture.pointer.watermark.Watermark;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class CommitGuardTest {
    private static final GuardSettings IMPATIENT = new GuardSettings(Duration.ZERO, Duration.ZERO);

    @Test
    void waitsForATransactionThatShowsOnlyInTheSecondListing() {
        Iterator<List<OpenTransaction>> listings =
                List.of(List.<OpenTransaction>of(), open(List.of(7))).iterator();

        CommitGuard.Verdict verdict = new CommitGuard(IMPATIENT, listings::next).judge(List.of(), at(5));

        assertThat(verdict.cleared()).isNull();
        assertThat(verdict.heldBy()).isEqualTo("writer 7");
    }

    /** Each transaction is named by the tick at which it began, and writes that as its value. */
    @Test
    void neverPassesAnOpenTransactionYetGetsOnWithFewCandidates() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            Map<Integer, Integer> ends = new TreeMap<>();
            CommitGuard guard = new CommitGuard(IMPATIENT, () -> open(ends.keySet()));
            List<PendingWatermark> remembered = List.of();
            Watermark pointer = Watermark.NONE;
            for (int tick = 0; tick < 500; tick++) {
                int now = tick;
                ends.values().removeIf(end -> end <= now);
                ends.put(now, now + 1 + random.nextInt(50));

                CommitGuard.Verdict verdict = guard.judge(remembered, at(now));

                remembered = verdict.pending();
                pointer = verdict.cleared() == null ? pointer : pointer.max(verdict.cleared());
                assertThat(pointer.reaches(at(Collections.min(ends.keySet())))).isFalse();
                assertThat(remembered).hasSizeLessThanOrEqualTo(CommitGuard.MOST_CANDIDATES);
            }
            assertThat(pointer.reaches(at(300))).as("seed %d", seed).isTrue();
        }
    }

    private static Watermark at(int value) {
        return Watermark.at(BigDecimal.valueOf(value));
    }

    private static List<OpenTransaction> open(Collection<Integer> ids) {
        return ids.stream()
                .map(id -> new OpenTransaction(id.toString(), "writer " + id))
                .toList();
    }
}
