package dev.tidemark.run;

import dev.tidemark.capture.Plan;
import dev.tidemark.capture.RowSink;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Lines;
import dev.tidemark.rows.Masking;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.RowEncoder;
import dev.tidemark.source.Cancellation;
import dev.tidemark.spill.Spill;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One reading of a plan, from the checkpoint to the end: the sink that the capture writes to. */
final class Pass implements RowSink, AutoCloseable {

    /** The source's columns are no longer those of the stored packages. */
    static final class SchemaChanged extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** What all passes share. */
    record Tools(Progress progress, Spill spill, Executor storingThreads, Clock clock) {}

    private final Job job;
    private final Plan plan;
    private final Cancellation cancellation;
    private final Tools tools;
    private final Outlet outlet;
    private final List<String> checkpoint;
    private final List<Supplier<Runnable>> packageWork = new ArrayList<>();
    private final List<Runnable> completionWork = new ArrayList<>();
    private @Nullable Start start;
    private @Nullable RunView begun;
    private @Nullable Packer packer;

    Pass(Job job, Plan plan, @Nullable DirectReader reader, Cancellation cancellation, Tools tools) {
        this.job = job;
        this.plan = plan;
        this.cancellation = cancellation;
        this.tools = tools;
        checkpoint = job.isResumed() ? lastStoredKey(job.run(), tools.spill()) : List.of();
        outlet = reader == null
                ? new SpillOutlet(
                        job.claim(), job.run().packages(), tools.spill(), tools.progress(), tools.storingThreads())
                : new DirectOutlet(job.claim(), tools.progress(), reader, () -> Objects.requireNonNull(begun));
    }

    /** Reads, stores and completes. The result is still live if the run waits for a first change. */
    RunView run() {
        Plan outcome = plan.empty() ? plan : job.capture().read(job.feed(), job.demand(), plan, this);
        if (packer != null) {
            packer.finish();
        }
        Start unbegun = start != null || job.isResumed()
                ? null
                : job.startEmpty(outcome, tools.clock().instant());
        List<String> warnings = start == null ? List.of() : start.plan().warnings();
        return tools.progress().complete(job, unbegun, outcome.warning(warnings), completionWork);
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
        return job.masking();
    }

    @Override
    public void begin(List<Column> columns, @Nullable Long estimatedRows) {
        start = job.start(plan, columns, estimatedRows, tools.clock().instant());
        begun = job.isResumed() ? job.run() : tools.progress().begin(job.claim(), start);
        if (!start.schema().equals(begun.schema())) {
            throw new SchemaChanged();
        }
        packer = new Packer(
                new RowEncoder(start.schema(), job.masking(), Objects.requireNonNull(begun.startedAt())),
                outlet,
                job.packageRows(),
                outlet instanceof DirectOutlet ? Math.min(job.packageBytes(), Packer.FRAME_BYTES) : job.packageBytes(),
                () -> packageWork.stream().map(Supplier::get).toList());
    }

    @Override
    public void write(Change change, Row row, int changedAt) {
        cancellation.check();
        Objects.requireNonNull(packer).write(change, row, changedAt);
    }

    @Override
    public void commit(Runnable work) {
        tools.progress().fenced(job.claim(), work);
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
        outlet.close();
    }

    /** Read from the package itself, so that no key lies outside the spill's encryption. */
    private static List<String> lastStoredKey(RunView run, Spill spill) {
        List<String> columns = Objects.requireNonNull(run.schema()).key();
        AtomicInteger rowsLeft =
                new AtomicInteger(spill.info(run.id(), run.packages()).rows());
        List<String> key = new ArrayList<>();
        try {
            spill.read(run.id(), run.packages(), frame -> {
                if (rowsLeft.addAndGet(-frame.rows()) == 0) {
                    byte[] lines = frame.lines();
                    key.addAll(Lines.keyAt(lines, Lines.skip(lines, 0, frame.rows() - 1), columns));
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return key;
    }
}
