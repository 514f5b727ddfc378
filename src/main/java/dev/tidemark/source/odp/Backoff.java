package dev.tidemark.source.odp;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Growing pauses between requests, within a time limit. A cancelled run ends a pause at once. */
final class Backoff {
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 10_000;

    private final long deadline;
    private final Cancellation cancellation;
    private long nextPauseMillis = FIRST_PAUSE_MILLIS;

    Backoff(Duration limit, Cancellation cancellation) {
        deadline = System.nanoTime() + limit.toNanos();
        this.cancellation = cancellation;
    }

    /** Returns false, without a pause, if the time is up. */
    boolean pause() {
        return pauseAtLeast(Duration.ZERO);
    }

    /** Returns false, without a pause, if less than this much time is left. */
    boolean pauseAtLeast(Duration least) {
        if (least.compareTo(Duration.ofNanos(deadline - System.nanoTime())) > 0) {
            return false;
        }
        CountDownLatch cancelled = new CountDownLatch(1);
        Runnable withdraw = cancellation.onCancel(cancelled::countDown);
        try {
            if (cancelled.await(Math.max(nextPauseMillis, least.toMillis()), TimeUnit.MILLISECONDS)) {
                cancellation.check();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ProblemCode.INTERRUPTED.because("The read was stopped. Ask again to go on.");
        } finally {
            withdraw.run();
        }
        nextPauseMillis = Math.min(2 * nextPauseMillis, LONGEST_PAUSE_MILLIS);
        return true;
    }
}
