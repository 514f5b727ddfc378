package dev.tidemark.engine.scheduling;

import dev.tidemark.definition.subscription.Subscription;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Chooses the subscriptions for a round of upkeep. Each costs dozens of statements, so thousands of tables that nobody
 * writes to would keep their source busy. Those take turns.
 */
final class UpkeepTurns {
    private static final int RESTING_AT_ONCE = 100;
    private static final int MOST_ROUNDS_BETWEEN_TURNS = 10;

    /** By row, when each subscription had last run at its last turn. The longest wait comes first. */
    private final Map<Long, Instant> waiting = new LinkedHashMap<>();

    synchronized List<Subscription> next(List<Subscription> all) {
        Map<Long, Subscription> byRow = all.stream().collect(Collectors.toMap(Subscription::id, one -> one));
        waiting.keySet().retainAll(byRow.keySet());
        all.forEach(one -> waiting.putIfAbsent(one.id(), Instant.EPOCH));

        int room = Math.max(RESTING_AT_ONCE, all.size() / MOST_ROUNDS_BETWEEN_TURNS);
        List<Subscription> due = new ArrayList<>();
        for (Map.Entry<Long, Instant> turn : waiting.entrySet()) {
            Subscription one = Objects.requireNonNull(byRow.get(turn.getKey()));
            // A first load leaves nothing to prune, and nothing to repeat.
            boolean hasReadOn =
                    one.positions().repeat() != null && !lastRun(one).equals(turn.getValue());
            if (hasReadOn || room-- > 0) {
                due.add(one);
            }
        }
        for (Subscription one : due) {
            waiting.remove(one.id());
            waiting.put(one.id(), lastRun(one));
        }
        return due;
    }

    private static Instant lastRun(Subscription subscription) {
        return Objects.requireNonNullElse(subscription.outcomes().lastSuccessAt(), Instant.EPOCH);
    }
}
