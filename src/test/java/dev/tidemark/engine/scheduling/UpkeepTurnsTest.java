package dev.tidemark.engine.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.capture.Position;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.input.Json;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.springframework.test.util.ReflectionTestUtils;

class UpkeepTurnsTest {
    private final UpkeepTurns turns = new UpkeepTurns();

    @Test
    void aFewAllComeInEachRound() {
        List<Subscription> all = subscriptions(100);
        turns.next(all);
        assertThat(turns.next(all)).containsExactlyInAnyOrderElementsOf(all);
    }

    @Test
    void restingOnesTakeTurnsAndOneThatReadsOnNeverWaits() {
        List<Subscription> all = subscriptions(2000);
        Subscription busy = all.get(1999);
        Set<Subscription> seen = new HashSet<>();
        busy.positions().advanceTo(new Position("0", "{}"), true, Instant.EPOCH);
        for (int round = 1; round <= 10; round++) {
            Instant now = Instant.ofEpochSecond(round);
            busy.positions().advanceTo(new Position(String.valueOf(round), "{}"), true, now);
            busy.outcomes().succeeded(now);

            List<Subscription> due = turns.next(all);
            assertThat(due).contains(busy).hasSizeLessThanOrEqualTo(201);
            seen.addAll(due);
        }
        assertThat(seen).hasSameSizeAs(all);
    }

    private static List<Subscription> subscriptions(int count) {
        Settings settings = Json.read("{\"retention\":\"1h\"}", Settings.class);
        return LongStream.rangeClosed(1, count)
                .mapToObj(row -> {
                    Subscription one = new Subscription(new SubscriptionId("e" + row, "s"), settings, 0, Instant.EPOCH);
                    ReflectionTestUtils.setField(one, "id", row);
                    return one;
                })
                .toList();
    }
}
