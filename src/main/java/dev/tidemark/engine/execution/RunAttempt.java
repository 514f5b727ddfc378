package dev.tidemark.engine.execution;

import dev.tidemark.capture.Plan;
import dev.tidemark.capture.RowSink;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.TableScan;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.engine.run.RunStart;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.KeyRange;
import dev.tidemark.rows.Masking;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.RowEncoder;
import dev.tidemark.source.Cancellation;
import dev.tidemark.store.spill.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One reading of a plan, from the checkpoint to the end: the writer that the capture writes to. */
final class RunAttempt implements RunWriter, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunAttempt.class);

    /** Ends an attempt before its first row, because the source's columns are not those that it counted on. */
    static final class ColumnsChanged extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final transient SchemaChange change;

        ColumnsChanged(SchemaChange change) {
            super(null, null, false, false);
            this.change = change;
        }

        SchemaChange change() {
            return change;
        }
    }

    private final RunContext context;
    private final Plan plan;
    private final Predicate<SchemaChange> accepted;
    private final Cancellation cancellation;
    private final SharedScans.Ticket ticket;
    private final RunTools tools;
    private final PackageOutput output;
    private final List<String> checkpoint;
    private final AtomicInteger drafts;
    private final SplitPlanner splits;
    private final List<Supplier<Runnable>> packageWork = new ArrayList<>();
    private final List<Runnable> completionWork = new ArrayList<>();
    private @Nullable RunStart start;
    private @Nullable RunView begun;
    private @Nullable PackageBuilder packageBuilder;
    private boolean hasWritten;

    /** @param accepted whether the attempt may go on although the columns have changed in this way */
    RunAttempt(
            RunContext context,
            Plan plan,
            Predicate<SchemaChange> accepted,
            @Nullable DirectReader reader,
            Cancellation cancellation,
            SharedScans.Ticket ticket,
            RunTools tools) {
        this.context = context;
        this.plan = plan;
        this.accepted = accepted;
        this.cancellation = cancellation;
        this.ticket = ticket;
        this.tools = tools;
        RunView run = context.run();
        checkpoint = context.isResumed()
                ? tools.spill()
                        .lastKey(
                                run.id(),
                                run.packages(),
                                Objects.requireNonNull(run.schema()).key())
                : List.of();
        drafts = new AtomicInteger(run.packages());
        splits = new SplitPlanner(context, tools);
        output = reader == null
                ? new SpillOutput(context.lease(), null, drafts, tools)
                : new DirectOutput(context.lease(), tools.transactions(), reader, () -> Objects.requireNonNull(begun));
    }

    /** Reads, stores and completes. The result is still live if the run waits for a first change. */
    RunView run() {
        Plan outcome =
                plan.empty() ? plan : context.capture().read(context.captured(), context.captureRequest(), plan, this);
        splits.requireTakenUp();
        if (packageBuilder != null) {
            packageBuilder.finish();
        }
        RunStart unbegun = start != null || context.isResumed()
                ? null
                : context.startEmpty(outcome, tools.clock().instant());
        List<String> warnings = start == null ? List.of() : start.plan().warnings();
        return tools.transactions().complete(context, unbegun, outcome.warning(warnings), completionWork);
    }

    @Override
    public List<String> checkpoint() {
        return checkpoint;
    }

    @Override
    public Cancellation cancellation() {
        return cancellation;
    }

    @Override
    public Masking masking() {
        return context.masking();
    }

    @Override
    public void begin(List<Column> columns, @Nullable Long estimatedRows) {
        start = context.start(plan, columns, estimatedRows, tools.clock().instant());
        if (!ScanTerms.mayShare(start)) {
            ticket.close();
        }
        SchemaChange change = context.schemaChange(start.schema());
        if (context.isResumed() ? !start.schema().equals(context.run().schema()) : !accepted.test(change)) {
            throw new ColumnsChanged(change);
        }
        begun = context.isResumed() ? context.run() : tools.transactions().begin(context.lease(), start);
        packageBuilder = builder(output, packageWork);
    }

    @Override
    public void scan(TableScan scan) {
        Optional<ScanTerms> terms = ScanTerms.of(context, Objects.requireNonNull(start), scan);
        if (terms.isEmpty() || !packageWork.isEmpty()) {
            ticket.close();
            read(scan, List.of());
            return;
        }
        Rider self = new Rider(context.lease(), drafts);
        ticket.arrive(terms.get(), self).ifPresentOrElse(riders -> lead(scan, riders), () -> ride(self));
    }

    @Override
    public void write(Change change, Row row, int changedAt) {
        cancellation.check();
        if (!hasWritten) {
            // A capture that writes row by row will lead nobody.
            hasWritten = true;
            ticket.close();
        }
        Objects.requireNonNull(packageBuilder).write(change, row, changedAt);
    }

    @Override
    public void commit(Runnable work) {
        tools.transactions().fenced(context.lease(), work);
    }

    @Override
    public void withEachPackage(Supplier<Runnable> work) {
        packageWork.add(work);
    }

    @Override
    public void withCompletion(Runnable work) {
        completionWork.add(work);
    }

    @Override
    public void close() {
        output.close();
    }

    private PackageBuilder builder(PackageOutput to, List<Supplier<Runnable>> work) {
        RunView run = Objects.requireNonNull(begun);
        return new PackageBuilder(
                new RowEncoder(
                        Objects.requireNonNull(run.schema()),
                        context.masking(),
                        Objects.requireNonNull(run.startedAt())),
                to,
                context.packageRows(),
                to instanceof DirectOutput
                        ? Math.min(context.packageBytes(), PackageBuilder.FRAME_BYTES)
                        : context.packageBytes(),
                () -> work.stream().map(Supplier::get).toList());
    }

    private void lead(TableScan scan, List<Rider> riders) {
        try {
            read(scan, riders);
            riders.forEach(rider -> rider.end(true));
        } finally {
            riders.forEach(rider -> rider.end(false));
        }
    }

    /** What has stopped a leader may not concern its riders, so they go on as any interrupted run does. */
    private void ride(Rider self) {
        if (!self.awaitRows(cancellation)) {
            cancellation.check();
            LOG.info(
                    "The load that read for run {} has stopped", context.lease().number());
            tools.transactions().handOver(context.lease());
            throw new RunLease.Lapsed();
        }
    }

    private void read(TableScan scan, List<Rider> riders) {
        Optional<List<Split>> unfinished = splits.unfinished(scan, Objects.requireNonNull(start), riders);
        if (unfinished.isPresent()) {
            SplitReaders.Store store = (split, rows) -> {
                store(split, riders, rows);
                splits.finish(split, riders);
            };
            new SplitReaders(scan, unfinished.get(), store).read(tools.readers(), tools.threads(), cancellation);
        } else if (riders.isEmpty()) {
            RunWriter.super.scan(scan);
        } else {
            store(null, riders, sink -> scan.read(scan.snapshot(), KeyRange.ALL, sink));
        }
    }

    /** Stores a stream of rows, such as those of one split, as packages of their own. */
    private void store(@Nullable Split split, List<Rider> riders, Consumer<RowSink> rows) {
        try (PackageOutput all = new SharedOutput(
                new SpillOutput(context.lease(), split, drafts, tools),
                riders,
                rider -> new SpillOutput(rider.lease(), split, rider.drafts(), tools))) {
            List<Supplier<Runnable>> work = new ArrayList<>();
            PackageBuilder builder = builder(all, work);
            rows.accept(new RowSink() {
                @Override
                public void write(Change change, Row row, int changedAt) {
                    cancellation.check();
                    builder.write(change, row, changedAt);
                }

                @Override
                public void withEachPackage(Supplier<Runnable> more) {
                    work.add(more);
                }
            });
            builder.finish();
        }
    }
}
