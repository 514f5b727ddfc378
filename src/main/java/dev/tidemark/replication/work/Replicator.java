package dev.tidemark.replication.work;

import dev.tidemark.engine.run.RunError;
import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.state.ReplicatedTable;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.replication.state.ReplicationRun;
import dev.tidemark.replication.state.ReplicationRunStore;
import dev.tidemark.replication.state.ReplicationStore;
import dev.tidemark.replication.state.RunParts;
import dev.tidemark.replication.state.Verification;
import dev.tidemark.sink.TargetGroups;
import dev.tidemark.source.Source;
import dev.tidemark.source.Sources;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Does the next piece of a replication's work. Whatever it leaves half done, the next worker takes up. */
@Component
class Replicator {
    private static final Logger LOG = LoggerFactory.getLogger(Replicator.class);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(5);

    /** A rare schedule must not leave the target behind for long after an outage. */
    private static final Duration RETRY_OF_SCHEDULED_RUN = Duration.ofSeconds(30);

    private static final String ONE_BY_ONE = "The lake's catalog has no transactions, so the tables commit one by one. "
            + "For one instant, read them at the newest tag that they all have.";

    private final ReplicationStore store;
    private final ReplicatedTables tables;
    private final ReplicationRunStore runs;
    private final RunParts parts;
    private final TableSync sync;
    private final TableReads reads;
    private final TargetWork target;
    private final Sources sources;
    private final Clock clock;

    Replicator(
            ReplicationStore store,
            ReplicatedTables tables,
            ReplicationRunStore runs,
            RunParts parts,
            TableSync sync,
            TableReads reads,
            TargetWork target,
            Sources sources,
            Clock clock) {
        this.store = store;
        this.tables = tables;
        this.runs = runs;
        this.parts = parts;
        this.sync = sync;
        this.reads = reads;
        this.target = target;
        this.sources = sources;
        this.clock = clock;
    }

    void work(ReplicationLease lease) {
        ReplicationRun next = lease.replication().dropping()
                ? null
                : runs.open(lease.name()).stream().findFirst().orElse(null);
        try {
            if (lease.replication().dropping()) {
                sync.drop(lease);
            } else if (next == null) {
                sync.sync(lease);
            } else {
                lease.write(() -> runs.begin(next));
                execute(lease, runs.get(lease.name(), next.number()));
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            if (!lease.cancellation().isCancelled()) {
                fail(lease, next, Failures.explain(e));
            }
        }
    }

    private void execute(ReplicationLease lease, ReplicationRun run) {
        Source source = sources.get(lease.replication().definition().connection());
        makeRoom(lease, run);
        for (int tried = 0; tried < TableFaults.TRIES; tried++) {
            List<ReplicatedTable> synced = sync.sync(lease);
            boolean checkAll = tried > 0 || run.verifies();
            if (new Alignment(lease, source, reads, tables, clock)
                    .reach(
                            synced,
                            aligned -> !sync.mayHaveMisread(lease, source)
                                    && deliver(
                                            lease, runs.get(lease.name(), run.number()), source, aligned, checkAll))) {
                parts.settle(lease.name());
                runs.forgetOld(lease.name());
                return;
            }
        }
        throw ProblemCode.TARGET_ERROR.because(
                "The target keeps losing tables or runs, although they were loaded again. Look for what drops or restores them.");
    }

    /** What a target has missed may leave no room to read more. It is of one instant, so it can be applied as it is. */
    private void makeRoom(ReplicationLease lease, ReplicationRun run) {
        RunError last = lease.replication().error();
        if (last == null
                || (last.code() != ProblemCode.BACKLOG_FULL && last.code() != ProblemCode.SPILL_FULL)
                || lease.replication().definition().target() == null) {
            return;
        }
        TargetGroups.GroupOutcome outcome;
        try {
            // A new mask or exclusion covers the waiting runs too.
            sync.sync(lease);
            outcome = target.apply(lease, tables.of(lease.name()), false);
        } catch (Problem problem) {
            // Under another code, the next run would read more without making room first.
            throw problem.code().retryable()
                    ? last.code().because("The waiting runs cannot be applied yet. " + problem.detail())
                    : problem;
        }
        if (outcome instanceof TargetGroups.GroupApplied) {
            lease.write(() -> runs.confirmThrough(run.replication(), run.number() - 1));
            parts.settle(lease.name());
        }
    }

    /** Returns false if the target needs a table loaded again first. */
    private boolean deliver(
            ReplicationLease lease, ReplicationRun run, Source source, Alignment.Aligned aligned, boolean checkAll) {
        if (lease.replication().definition().target() == null) {
            lease.write(() -> {
                if (!parts.seal(run)) {
                    runs.confirm(run);
                }
                complete(run, tables.of(lease.name()), aligned, new TargetGroups.GroupApplied(1, false), null);
            });
            return true;
        }
        lease.write(() -> parts.seal(run));
        if (!run.verifies() && aligned.pinned() != null) {
            // An old snapshot keeps the source from cleaning up, and an apply may take long.
            aligned.pinned().close();
        }
        List<ReplicatedTable> all = tables.of(lease.name());
        if (!(target.apply(lease, all, checkAll) instanceof TargetGroups.GroupApplied applied)) {
            return false;
        }
        Verification earlier = run.verification();
        Verification verification = earlier != null
                ? earlier.afterRepair(aligned.leftOut().keySet())
                : run.verifies() ? target.verify(lease, source, aligned) : null;
        if (earlier == null
                && verification != null
                && run.repairs()
                && !verification.differing().isEmpty()) {
            lease.write(() -> {
                runs.found(run, verification);
                target.reload(lease, verification.differing());
            });
            return false;
        }
        lease.write(() -> {
            complete(run, all, aligned, applied, verification);
            runs.confirmThrough(run.replication(), run.number());
        });
        return true;
    }

    private void complete(
            ReplicationRun run,
            List<ReplicatedTable> all,
            Alignment.Aligned aligned,
            TargetGroups.GroupApplied applied,
            @Nullable Verification verification) {

        String inconsistency = inconsistency(all, aligned, applied);
        List<String> leftOut = all.stream()
                .filter(table -> table.error() != null)
                .map(ReplicatedTable::name)
                .toList();
        runs.complete(run, aligned.asOf(), inconsistency, leftOut, verification);
        boolean hasTables = all.stream().anyMatch(table -> table.membership() == ReplicatedTable.Membership.INCLUDED);
        store.succeeded(run.replication(), hasTables ? aligned.asOf() : null, inconsistency);
    }

    private static @Nullable String inconsistency(
            List<ReplicatedTable> all, Alignment.Aligned aligned, TargetGroups.GroupApplied applied) {
        if (aligned.pinned() == null) {
            return "This kind of source cannot read several tables at one instant.";
        }
        if (!applied.tagged() && applied.transactions() > 1) {
            return "The target took the run in " + applied.transactions()
                    + " commits. PostgreSQL takes it in one if max_locks_per_transaction is high enough.";
        }
        return all.stream()
                .filter(ReplicatedTable::isReady)
                .flatMap(table -> table.readyPlan().inconsistency(table.name()).stream())
                .findFirst()
                .orElse(applied.tagged() ? ONE_BY_ONE : null);
    }

    private void fail(ReplicationLease lease, @Nullable ReplicationRun run, Problem problem) {
        if (!RunError.of(problem).equals(lease.replication().error())) {
            LOG.warn("The replication {} has failed: {} {}", lease.name(), problem.code(), problem.detail());
        }
        lease.write(() -> {
            store.failed(lease.name(), problem, RETRY_PAUSE);
            if (run != null && runs.get(lease.name(), run.number()).status().isLive()) {
                runs.fail(run, problem);
                Instant scheduled = store.get(lease.name()).nextRunAt();
                Instant soon = clock.instant().plus(RETRY_OF_SCHEDULED_RUN);
                if (problem.code().retryable() && scheduled != null && scheduled.isAfter(soon)) {
                    store.schedule(lease.name(), soon);
                }
            }
        });
    }
}
