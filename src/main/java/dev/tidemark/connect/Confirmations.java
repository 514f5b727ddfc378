package dev.tidemark.connect;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Acks a run once Kafka holds both its records and their offset. Neither callback of a task says that: without
 * exactly-once, {@code commitRecord} comes before the offset is stored, and {@code commit} does not tell which offsets
 * it means. So after a commit the offset is read back.
 */
final class Confirmations {
    private static final Offset NOTHING_STORED = Offset.startOf(0);
    private static final long UNCHECKED = -1;

    private final RemoteSubscription subscription;
    private final Outlet outlet;
    private final Deque<Tally> waiting = new ArrayDeque<>();
    private long checkedAtCommit = UNCHECKED;

    Confirmations(RemoteSubscription subscription, Outlet outlet) {
        this.subscription = subscription;
        this.outlet = outlet;
    }

    /** For a run whose records have all been handed to Connect. */
    void expect(Tally tally) {
        if (!tally.run().isConfirmed()) {
            waiting.add(tally);
            // Its last commit may have passed, and a run with no records brings none.
            checkedAtCommit = UNCHECKED;
        }
    }

    void acknowledgeWhatKafkaHas() {
        long commit = outlet.commits().get();
        if (commit == checkedAtCommit || waiting.isEmpty() || !waiting.element().isSettled()) {
            return;
        }
        Offset stored = outlet.storedOffset().orElse(NOTHING_STORED);
        while (!waiting.isEmpty() && waiting.element().isCoveredBy(stored)) {
            subscription.acknowledgeThrough(waiting.element().run().number());
            waiting.remove();
        }
        checkedAtCommit = commit;
    }
}
