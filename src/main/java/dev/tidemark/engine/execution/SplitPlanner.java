package dev.tidemark.engine.execution;

import dev.tidemark.capture.TableScan;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.engine.run.RunStart;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.KeyRange;
import dev.tidemark.store.spill.Split;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Cuts a large load into splits, and tells a resumed one what is left of them. */
final class SplitPlanner {
    /** Fewer rows are read before a further connection has paid for itself. */
    private static final int FEWEST_ROWS = 100_000;

    /** With several each, readers end at about the same time although splits differ in size. */
    private static final int SPLITS_A_READER = 4;

    private final RunContext context;
    private final RunTools tools;
    private final long runId;
    private final Map<Integer, Integer> lastPackages;
    private boolean takenUp;

    SplitPlanner(RunContext context, RunTools tools) {
        this.context = context;
        this.tools = tools;
        runId = context.run().id();
        lastPackages = context.isResumed() ? tools.splits().lastPackages(runId) : Map.of();
    }

    /** What is left to read, each split from its checkpoint. Empty if the run is one stream in key order. */
    Optional<List<Split>> unfinished(TableScan scan, RunStart start, List<Rider> riders) {
        takenUp = true;
        if (context.isResumed() ? lastPackages.isEmpty() : !plan(scan, start, riders)) {
            return Optional.empty();
        }
        return Optional.of(tools.splits().unfinished(runId).stream()
                .map(split -> fromCheckpoint(split, start.schema().key()))
                .toList());
    }

    void finish(Split split, List<Rider> riders) {
        commitForAll(riders, run -> tools.splits().finish(run, split));
    }

    /** A read behind one checkpoint would complete a run of splits with rows missing. */
    void requireTakenUp() {
        if (!lastPackages.isEmpty() && !takenUp) {
            tools.transactions()
                    .fail(
                            context.lease(),
                            ProblemCode.INTERRUPTED.because(
                                    "This run cannot go on from its splits. Ask again for a new run."),
                            false);
            throw new RunLease.Lapsed();
        }
    }

    /** Returns whether the run is worth splitting. */
    private boolean plan(TableScan scan, RunStart start, List<Rider> riders) {
        long rows = Objects.requireNonNullElse(start.estimatedRows(), 0L);
        int wanted = (int) Math.min(rows / FEWEST_ROWS, (long) tools.readers() * SPLITS_A_READER);
        if (!context.loads() || !start.resumable() || tools.readers() < 2 || wanted < 2) {
            return false;
        }
        List<List<String>> points = scan.snapshot().splitPoints(scan.selection(), wanted, rows);
        if (points.isEmpty()) {
            return false;
        }
        commitForAll(riders, run -> tools.splits().plan(run, points));
        return true;
    }

    private void commitForAll(List<Rider> riders, LongConsumer workOnRun) {
        Consumer<RunLease> commit = lease -> tools.transactions().fenced(lease, () -> workOnRun.accept(lease.runId()));
        commit.accept(context.lease());
        riders.forEach(rider -> rider.serve(() -> commit.accept(rider.lease())));
    }

    private Split fromCheckpoint(Split split, List<String> key) {
        Integer last = lastPackages.get(split.number());
        return last == null
                ? split
                : new Split(
                        split.number(),
                        new KeyRange(
                                tools.spill().lastKey(runId, last, key),
                                split.keys().upTo()));
    }
}
