package dev.tidemark.connect.reader;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.client.RemoteSubscription;
import dev.tidemark.connect.client.ServiceException;
import dev.tidemark.connect.convert.SourceOffset;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Acks a run once Kafka holds both its records and their offset. Neither callback of a task says that: without
 * exactly-once, {@code commitRecord} comes before the offset is stored, and {@code commit} does not tell which offsets
 * it means. So after a commit the offset is read back.
 */
final class RunAcknowledger {
    private static final SourceOffset NOTHING_STORED = SourceOffset.startOf(0);
    private static final long UNCHECKED = -1;

    private final RemoteSubscription subscription;
    private final SourcePartition partition;
    private final Deque<RunDelivery> waiting = new ArrayDeque<>();
    private long checkedAtCommit = UNCHECKED;

    RunAcknowledger(RemoteSubscription subscription, SourcePartition partition) {
        this.subscription = subscription;
        this.partition = partition;
    }

    /** Call it when all of a run's records have been handed to Connect. */
    void expect(RunDelivery delivery) {
        if (!delivery.run().isConfirmed()) {
            waiting.add(delivery);
            // Its last commit may have passed, and a run with no records brings none.
            checkedAtCommit = UNCHECKED;
        }
    }

    void acknowledgeWhatKafkaHas() {
        long commit = partition.commits().get();
        if (commit == checkedAtCommit || waiting.isEmpty() || !waiting.element().isSettled()) {
            return;
        }
        SourceOffset stored = partition.storedOffset().orElse(NOTHING_STORED);
        while (!waiting.isEmpty()
                && waiting.element().isCoveredBy(stored)
                && isWhole(waiting.element().run())) {
            acknowledge(waiting.element().run().number());
            waiting.remove();
        }
        checkedAtCommit = commit;
    }

    private boolean isWhole(RemoteRun run) {
        return partition
                .dropped()
                .first()
                .filter(dropped -> dropped.run() <= run.number())
                .isEmpty();
    }

    private void acknowledge(long run) {
        try {
            subscription.acknowledgeThrough(run);
        } catch (ServiceException e) {
            // A restored service may have lost the run, and then there is nothing to confirm.
            if (subscription.findRun(run).filter(RemoteRun::isComplete).isPresent()) {
                throw e;
            }
        }
    }
}
