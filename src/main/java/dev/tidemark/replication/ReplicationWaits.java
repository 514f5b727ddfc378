package dev.tidemark.replication;

import dev.tidemark.replication.work.ReplicationWorkers;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** Waits for a replication's worker, which may be on this instance or on another. */
@Component
class ReplicationWaits {
    private static final Duration POLL = Duration.ofMillis(200);

    private final ReplicationWorkers workers;

    ReplicationWaits(ReplicationWorkers workers) {
        this.workers = workers;
    }

    /** Wakes the worker, and gives the state once it is done, or as it is when the time is up. */
    <T> T until(String name, Duration patience, Supplier<T> state, Predicate<T> done) {
        long deadline = System.nanoTime() + patience.toNanos();
        workers.wake(name);
        while (true) {
            CountDownLatch progress = workers.nextProgress();
            T now = state.get();
            long left = deadline - System.nanoTime();
            if (done.test(now) || left <= 0 || !pause(progress, Math.min(left, POLL.toNanos()))) {
                return now;
            }
        }
    }

    /** Returns false if this instance is shutting down. */
    private boolean pause(CountDownLatch progress, long nanos) {
        try {
            return progress.await(nanos, TimeUnit.NANOSECONDS) || !workers.isClosing();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
