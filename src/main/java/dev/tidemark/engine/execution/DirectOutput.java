package dev.tidemark.engine.execution;

import dev.tidemark.engine.run.PackageTally;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.store.spill.Frame;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends each package to the reader and stores no row. Its packages are one frame each. */
final class DirectOutput implements PackageOutput {
    private final RunLease lease;
    private final RunTransactions transactions;
    private final DirectReader reader;
    private final Supplier<RunView> run;
    private @Nullable Frame open;
    private int packages;

    DirectOutput(RunLease lease, RunTransactions transactions, DirectReader reader, Supplier<RunView> run) {
        this.lease = lease;
        this.transactions = transactions;
        this.reader = reader;
        this.run = run;
    }

    @Override
    public void add(Frame frame) {
        frame.retain();
        open = frame;
    }

    @Override
    public void seal(PackageTally tally, List<Runnable> work) {
        Frame frame = Objects.requireNonNull(open);
        // Committed first: a ledger must account for whatever the reader may have seen.
        transactions.addPackage(lease, tally, () -> {}, number -> {}, work);
        try {
            if (++packages == 1) {
                reader.begin(run.get());
            }
            reader.write(packages, frame.lines(), frame.bytes());
            frame.release();
        } catch (IOException e) {
            throw readerIsGone();
        }
    }

    @Override
    public void drain() {
        try {
            if (packages > 0) {
                reader.finish();
            }
        } catch (IOException e) {
            throw readerIsGone();
        }
    }

    @Override
    public void close() {
        open = null;
    }

    private static Problem readerIsGone() {
        return ProblemCode.RUN_CANCELLED.because("The reader hung up. The pointer has not moved; ask for a new run.");
    }
}
