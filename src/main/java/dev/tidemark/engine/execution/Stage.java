package dev.tidemark.engine.execution;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/** Runs steps one after the other on another thread. A failure skips all behind it. One thread at a time calls it. */
final class Stage {
    private final Executor threads;
    private final int capacity;
    private final Semaphore room;
    private CompletableFuture<?> last = CompletableFuture.completedFuture(true);

    /** @param capacity the most that unfinished steps may weigh together; a heavier one goes alone */
    Stage(Executor threads, int capacity) {
        this.threads = threads;
        this.capacity = capacity;
        room = new Semaphore(capacity);
    }

    /** Waits for room, and throws what an earlier step has failed with. */
    void submit(int weight, Runnable step) {
        int taken = Math.min(weight, capacity);
        room.acquireUninterruptibly(taken);
        last = last.thenRunAsync(step, threads);
        afterwards(() -> room.release(taken));
        check();
    }

    /** Throws what a step has failed with, and does not wait. */
    void check() {
        if (last.isCompletedExceptionally()) {
            drain();
        }
    }

    /** Runs {@code action} when the steps so far have ended, in whatever way. */
    void afterwards(Runnable action) {
        last = last.whenComplete((done, failure) -> action.run());
    }

    /** Waits for the steps so far, and throws what one has failed with. */
    void drain() {
        await(last);
    }

    /** Waits for another thread's work, and throws its failure as that thread met it. */
    static <T> T await(CompletableFuture<T> work) {
        try {
            return work.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Waits for the steps so far, however they end. */
    void settle() {
        last.handle((done, failure) -> true).join();
    }
}
