package dev.tidemark.sink.postgres.staging;

import dev.tidemark.engine.admission.RunStarter;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.ApplyQueue;
import dev.tidemark.sink.KeyedExecutor;
import dev.tidemark.source.Sources;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * The first part of a cycle: one run of each subscription, applied. The runs have idempotency keys, so any instance can
 * take this up where another left it, or even do it at the same time.
 */
@Component
class CycleReplication {
    /** How long to wait before looking whether the cycle has been failed. */
    private static final Duration GLANCE = Duration.ofMillis(500);

    private static final Set<ProblemCode> CROWDED = EnumSet.of(ProblemCode.RUN_ACTIVE, ProblemCode.TOO_MANY_RUNS);

    /** These are no fault of the cycle, which another attempt will finish. */
    private static final Set<ProblemCode> OURS = EnumSet.of(ProblemCode.INTERRUPTED, ProblemCode.STATE_UNAVAILABLE);

    private final StagingAreas areas;
    private final RunStarter starter;
    private final Runs runs;
    private final ApplyQueue applies;
    private final Sources sources;

    CycleReplication(StagingAreas areas, RunStarter starter, Runs runs, ApplyQueue applies, Sources sources) {
        this.areas = areas;
        this.starter = starter;
        this.runs = runs;
        this.applies = applies;
        this.sources = sources;
    }

    /** Opens or fails the area's cycle, if it has one that is replicating. */
    void finish(StagingArea area) {
        areas.withLog(area, log -> log.replicating().filter(cycle -> log.isOurs()))
                .ifPresent(cycle -> new Attempt(area, cycle).finish());
    }

    private final class Attempt {
        private final StagingArea area;
        private final Cycle cycle;

        Attempt(StagingArea area, Cycle cycle) {
            this.area = area;
            this.cycle = cycle;
        }

        void finish() {
            try {
                List<StagingTable> tables = areas.tablesOf(area);
                Map<StagingTable, RunView> started = new HashMap<>();
                tables.forEach(
                        table -> naming(table, () -> tryToStart(table, 1)).ifPresent(run -> started.put(table, run)));
                List<Cycle.Replicated> done = tables.stream()
                        .map(table -> naming(table, () -> replicate(table, started.get(table))))
                        .toList();
                ifStillReplicating(log -> log.open(
                        cycle.number(),
                        done,
                        StagingTable.sourcesOf(areas.tablesOf(area)),
                        name -> sources.get(name).clock()));
            } catch (RuntimeException e) {
                Problem problem = Failures.explain(e);
                if (!OURS.contains(problem.code())) {
                    ifStillReplicating(
                            log -> log.fail(cycle.number(), new Cycle.Failure(problem.code(), problem.detail())));
                }
            }
        }

        private Cycle.Replicated replicate(StagingTable table, @Nullable RunView started) {
            RunView run = complete(table, 1, started);
            if (run.createdAt().isBefore(cycle.startedAt())) {
                // That resumed an older run, with its old bounds.
                run = complete(table, 2, null);
            }
            KeyedExecutor.Turn apply = applies.request(run.subscription());
            while (!apply.await(GLANCE)) {
                requireStillReplicating();
            }
            return new Cycle.Replicated(
                    table.table().name(), run.entity(), run.subscriber(), run.number(), run.rows(), null);
        }

        private RunView complete(StagingTable table, int round, @Nullable RunView started) {
            RunView run = started;
            while (true) {
                run = run != null ? run : tryToStart(table, round).orElse(null);
                if (run == null) {
                    LockSupport.parkNanos(GLANCE.toNanos());
                } else {
                    run = runs.awaitEnd(run, GLANCE).requireNotFailed();
                    if (!run.status().isLive()) {
                        return run;
                    }
                }
                requireStillReplicating();
            }
        }

        /** Empty while another run is in the way. */
        private Optional<RunView> tryToStart(StagingTable table, int round) {
            String key = "cycle-" + cycle.number() + "-" + cycle.startedAt() + "-" + round;
            try {
                return Optional.of(starter.start(table.subscribed().id(), RunRequest.DELTA, key));
            } catch (Problem problem) {
                if (CROWDED.contains(problem.code())) {
                    return Optional.empty();
                }
                throw problem;
            }
        }

        private void requireStillReplicating() {
            if (Thread.currentThread().isInterrupted() || !areas.withLog(area, this::isReplicating)) {
                throw ProblemCode.INTERRUPTED.because("The replication was stopped.");
            }
        }

        private void ifStillReplicating(Consumer<CycleLog> change) {
            areas.warehouse(area)
                    .run(session -> Optional.of(new CycleLog(session, area).lock())
                            .filter(this::isReplicating)
                            .ifPresent(change));
        }

        private boolean isReplicating(CycleLog log) {
            return log.replicating().filter(cycle::equals).isPresent();
        }

        private <T> T naming(StagingTable table, Supplier<T> work) {
            try {
                return work.get();
            } catch (Problem problem) {
                throw problem.code()
                        .because("The table '" + table.table().name() + "' was not replicated. " + problem.detail());
            }
        }
    }
}
