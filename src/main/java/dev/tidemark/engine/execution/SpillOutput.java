package dev.tidemark.engine.execution;

import dev.tidemark.engine.run.PackageTally;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.LargeRows;
import dev.tidemark.store.spill.PackageWriter;
import dev.tidemark.store.spill.Spill;
import dev.tidemark.store.spill.Split;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Compresses and stores on a second thread, while the first goes on reading. */
final class SpillOutput implements PackageOutput {
    /** Enough to keep the reader busy during one commit. */
    private static final int BYTES_IN_FLIGHT = 3 << 20;

    private final RunLease lease;
    private final @Nullable Split split;
    private final AtomicInteger drafts;
    private final Spill spill;
    private final RunTransactions transactions;
    private final Executor threads;
    private final Semaphore room = new Semaphore(BYTES_IN_FLIGHT);

    /** The end of a chain of steps that run one after the other; a failure skips all behind it. */
    private CompletableFuture<?> last = CompletableFuture.completedFuture(true);

    private @Nullable PackageWriter writer;

    /** @param drafts counts the attempt's packages on from the stored ones, over all of its splits */
    SpillOutput(RunLease lease, @Nullable Split split, AtomicInteger drafts, RunTools tools) {
        this.lease = lease;
        this.split = split;
        this.drafts = drafts;
        this.spill = tools.spill();
        this.transactions = tools.transactions();
        this.threads = tools.threads();
    }

    @Override
    public void add(JsonBuffer lines, int rows) {
        PackageWriter open = openWriter();
        enqueue(lines.array().length, () -> {
            open.add(lines.array(), lines.size(), rows);
            if (open.isHeavy()) {
                transactions.fenced(lease, open::flush);
            }
        });
        if (lines.size() > LargeRows.THRESHOLD) {
            // The row's turn ends with the next read.
            drain();
        }
    }

    @Override
    public void seal(PackageTally tally, List<Runnable> work) {
        PackageWriter full = openWriter();
        writer = null;
        // Weighed so that only a few packages' worth of pending work is held at a time.
        enqueue(
                BYTES_IN_FLIGHT / 8,
                () -> transactions.addPackage(lease, tally, full::finish, number -> full.publish(number, split), work));
    }

    @Override
    public void drain() {
        try {
            last.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    @Override
    public void close() {
        last.handle((done, failure) -> true).join();
    }

    private void enqueue(int bytes, Runnable step) {
        int weight = Math.min(bytes, BYTES_IN_FLIGHT);
        room.acquireUninterruptibly(weight);
        if (last.isCompletedExceptionally()) {
            drain();
        }
        last = last.thenRunAsync(step, threads).whenComplete((done, failure) -> room.release(weight));
    }

    private PackageWriter openWriter() {
        if (writer == null) {
            writer = spill.writer(lease.runId(), lease.attempt(), drafts.incrementAndGet());
        }
        return writer;
    }
}
