package dev.tidemark.engine.execution;

import dev.tidemark.engine.run.PackageTally;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.rows.LargeRows;
import dev.tidemark.store.spill.Frame;
import dev.tidemark.store.spill.PackageWriter;
import dev.tidemark.store.spill.Spill;
import dev.tidemark.store.spill.Split;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Compresses on a second thread and stores on a third, so that neither reading nor compressing waits for a commit. */
final class SpillOutput implements PackageOutput {
    private static final int BYTES_TO_COMPRESS = 2 << 20;

    /** Only a few packages' worth of pending work is held at a time. */
    private static final int STEPS_TO_STORE = 3;

    /** For the frames of all runs that are stored while the next are made. A run that gets none waits for its commit. */
    private static final Semaphore BYTES_TO_STORE =
            new Semaphore((int) Math.min(Runtime.getRuntime().maxMemory() / 32, 64 << 20));

    private final RunLease lease;
    private final @Nullable Split split;
    private final AtomicInteger drafts;
    private final Spill spill;
    private final RunTransactions transactions;
    private final Stage compressing;
    private final Stage storing;
    private @Nullable PackageWriter writer;

    /** @param drafts counts the attempt's packages on from the stored ones, over all of its splits */
    SpillOutput(RunLease lease, @Nullable Split split, AtomicInteger drafts, RunTools tools) {
        this.lease = lease;
        this.split = split;
        this.drafts = drafts;
        this.spill = tools.spill();
        this.transactions = tools.transactions();
        compressing = new Stage(tools.threads(), BYTES_TO_COMPRESS);
        storing = new Stage(tools.threads(), STEPS_TO_STORE);
    }

    @Override
    public void add(Frame frame) {
        PackageWriter open = openWriter();
        frame.retain();
        compressing.submit(frame.bytes(), () -> {
            storing.check();
            open.add(frame);
            frame.release();
            if (open.isHeavy()) {
                int bytes = open.heldBytes();
                Runnable insert = open.handOver();
                store(bytes, () -> transactions.fenced(lease, insert));
            }
        });
        if (frame.bytes() > LargeRows.THRESHOLD) {
            // The row's turn ends with the next read.
            compressing.drain();
        }
    }

    @Override
    public void seal(PackageTally tally, List<Runnable> work) {
        PackageWriter full = openWriter();
        writer = null;
        // Weighed for the pending work that it holds.
        compressing.submit(
                BYTES_TO_COMPRESS / 4,
                () -> store(
                        full.heldBytes(),
                        () -> transactions.addPackage(
                                lease, tally, full::finish, number -> full.publish(number, split), work)));
    }

    @Override
    public void drain() {
        compressing.drain();
        storing.drain();
    }

    @Override
    public void close() {
        compressing.settle();
        storing.settle();
    }

    private void store(int bytes, Runnable step) {
        storing.submit(1, step);
        if (BYTES_TO_STORE.tryAcquire(bytes)) {
            storing.afterwards(() -> BYTES_TO_STORE.release(bytes));
        } else {
            storing.drain();
        }
    }

    private PackageWriter openWriter() {
        if (writer == null) {
            writer = spill.writer(lease.runId(), lease.attempt(), drafts.incrementAndGet());
        }
        return writer;
    }
}
