package dev.tidemark.engine.execution;

import dev.tidemark.engine.run.RunLease;
import dev.tidemark.source.Cancellation;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** An attempt whose packages another one stores, under this one's lease. */
final class Rider {
    private final RunLease lease;
    private final AtomicInteger drafts;
    private final CompletableFuture<Boolean> whole = new CompletableFuture<>();

    Rider(RunLease lease, AtomicInteger drafts) {
        this.lease = lease;
        this.drafts = drafts;
    }

    RunLease lease() {
        return lease;
    }

    AtomicInteger drafts() {
        return drafts;
    }

    /** Returns whether all rows are stored, or else the leader has stopped. Throws what storing for this rider failed with. */
    boolean awaitRows(Cancellation cancellation) {
        Runnable withdraw = () -> {};
        try {
            withdraw = cancellation.onCancel(() -> end(false));
            return Stage.await(whole);
        } finally {
            end(false);
            withdraw.run();
        }
    }

    /** Does a step for this rider, unless its ride is over. A failure ends its ride, and no other. */
    void serve(Runnable step) {
        try {
            if (!whole.isDone()) {
                step.run();
            }
        } catch (RuntimeException e) {
            whole.completeExceptionally(e);
        }
    }

    /** Only the first end counts. */
    void end(boolean allStored) {
        whole.complete(allStored);
    }
}
