package dev.tidemark.replication.work;

import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.RunError;
import dev.tidemark.problem.Problem;
import dev.tidemark.replication.plan.TablePlanner;
import dev.tidemark.replication.state.ReplicatedTable;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.replication.state.ReplicationStore;
import dev.tidemark.replication.state.RunParts;
import dev.tidemark.replication.state.Verification;
import dev.tidemark.sink.RowDifferences;
import dev.tidemark.sink.TargetGroups;
import dev.tidemark.source.PinnedSource;
import dev.tidemark.source.Source;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.springframework.stereotype.Component;

/** Applies a replication's sealed runs to its target, and compares that with the source. */
@Component
class TargetWork {
    /** Up to so many tables, each run asks the target about all of them. */
    private static final int FEW_TABLES = 50;

    /** With more, the tables without changes are looked at after this much time for each. */
    private static final Duration CHECK_PAUSE_A_TABLE = Duration.ofMillis(300);

    private static final Duration BUSY_PAUSE = Duration.ofMillis(250);

    private final TargetGroups targets;
    private final ReplicationStore store;
    private final ReplicatedTables tables;
    private final RunParts parts;
    private final TableRows rows;
    private final Subscriptions subscriptions;
    private final Clock clock;

    TargetWork(
            TargetGroups targets,
            ReplicationStore store,
            ReplicatedTables tables,
            RunParts parts,
            TableRows rows,
            Subscriptions subscriptions,
            Clock clock) {
        this.subscriptions = subscriptions;
        this.targets = targets;
        this.store = store;
        this.tables = tables;
        this.parts = parts;
        this.rows = rows;
        this.clock = clock;
    }

    TargetGroups.GroupOutcome apply(ReplicationLease lease, List<ReplicatedTable> members, boolean checkAll) {
        List<ReplicatedTable> sealed =
                members.stream().filter(table -> table.sealedRun() > 0).toList();
        Set<String> pending = parts.pending(lease.name());
        Instant checkedAt = lease.replication().checkedAt();
        boolean all = checkAll
                || sealed.size() <= FEW_TABLES
                || checkedAt == null
                || checkedAt
                        .plus(CHECK_PAUSE_A_TABLE.multipliedBy(sealed.size()))
                        .isBefore(clock.instant());
        List<TargetGroups.GroupedTable> due = new ArrayList<>();
        List<TargetGroups.GroupedTable> quiet = new ArrayList<>();
        for (ReplicatedTable table : sealed) {
            boolean unread = !table.isReady() || table.error() != null;
            TargetGroups.GroupedTable grouped =
                    new TargetGroups.GroupedTable(table.subscription(), table.sealedRun(), unread);
            if (pending.contains(table.subscription().entity()) || (all && !unread)) {
                due.add(grouped);
            } else if (!unread) {
                quiet.add(grouped);
            }
        }
        try {
            TargetGroups.GroupOutcome outcome = targets.apply(due, quiet);
            while (outcome instanceof TargetGroups.GroupBusy) {
                LockSupport.parkNanos(BUSY_PAUSE.toNanos());
                lease.fence();
                outcome = targets.apply(due, quiet);
            }
            if (all) {
                lease.write(() -> store.checked(lease.name(), clock.instant()));
            }
            return outcome;
        } catch (Problem problem) {
            throw sealed.stream()
                    .filter(table -> table.subscription()
                            .entity()
                            .equals(problem.fields().get("entity")))
                    .findFirst()
                    .map(table -> problem.code().because("At the table " + table.name() + ": " + problem.detail()))
                    .orElse(problem);
        }
    }

    /** The target holds the aligned instant and takes no other run meanwhile, so no row is in flight. */
    Verification verify(ReplicationLease lease, Source source, Alignment.Aligned aligned) {
        PinnedSource pinned = aligned.pinned();
        Queue<Verification.VerifiedTable> verified = new ConcurrentLinkedQueue<>();
        List<ReplicatedTable> included = tables.of(lease.name()).stream()
                .filter(table -> table.membership() == ReplicatedTable.Membership.INCLUDED)
                .toList();
        lease.forEach(
                included,
                pinned == null || pinned.concurrent(),
                table -> verified.add(verify(lease, pinned == null ? source : pinned.source(), table)));
        return Verification.of(verified);
    }

    /** Makes the next pass load these tables, in the caller's transaction. */
    void reload(ReplicationLease lease, List<String> names) {
        names.forEach(name -> subscriptions
                .lock(TablePlanner.subscriptionOf(lease.name(), name))
                .reload("A verification found that the target differs."));
    }

    private Verification.VerifiedTable verify(ReplicationLease lease, Source source, ReplicatedTable table) {
        RunError error = table.error();
        if (error == null) {
            try {
                RowDifferences found = rows.read(
                        table.subscription(),
                        source,
                        lease.cancellation(),
                        live -> targets.compare(table.subscription(), live));
                return new Verification.VerifiedTable(
                        table.name(), found.none(), found.missing(), found.extra(), found.different(), null);
            } catch (RuntimeException e) {
                error = RunError.of(TableFaults.blame(e, source, lease));
            }
        }
        return new Verification.VerifiedTable(table.name(), false, 0, 0, 0, error);
    }
}
