package dev.tidemark.replication.work;

import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.state.ReplicatedTable;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.source.PinnedSource;
import dev.tidemark.source.Source;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings all tables of a replication to one instant. Loads come first, as ordinary runs that can be split and resumed,
 * each at an instant of its own. Then the source is pinned, and each table gets a delta up to that instant. If one of
 * them fails or heals, the others have still only moved forward, so the next pass does the same at a later instant.
 */
final class Alignment {
    private static final int MOST_PASSES = 8;

    /**
     * The instant that the tables have reached. It can be read again until the callback returns.
     *
     * @param pinned null where the source cannot give one instant
     * @param leftOut by name, the tables that could not be read
     */
    record Aligned(Instant asOf, @Nullable PinnedSource pinned, Map<String, Problem> leftOut) {}

    private final ReplicationLease lease;
    private final Source source;
    private final TableReads reads;
    private final ReplicatedTables tables;
    private final Clock clock;
    private final Map<String, Problem> leftOut = new ConcurrentHashMap<>();
    private final Map<String, Integer> failures = new ConcurrentHashMap<>();

    Alignment(ReplicationLease lease, Source source, TableReads reads, ReplicatedTables tables, Clock clock) {
        this.lease = lease;
        this.source = source;
        this.reads = reads;
        this.tables = tables;
        this.clock = clock;
    }

    /** @param synced the tables as they are now, which a pass may change */
    <T> T reach(List<ReplicatedTable> synced, Function<Aligned, T> then) {
        for (int pass = 0; pass < MOST_PASSES; pass++) {
            List<ReplicatedTable> ready = (pass == 0 ? synced : tables.of(lease.name()))
                    .stream().filter(ReplicatedTable::isReady).toList();
            Map<String, Subscription> subscriptions = load(ready).orElse(null);
            if (subscriptions == null) {
                continue;
            }
            Instant asOf = clock.instant();
            try (PinnedSource pinned = source.pin().orElse(null)) {
                if (catchUp(ready, subscriptions, pinned)) {
                    noteErrors(ready);
                    return then.apply(new Aligned(asOf, pinned, leftOut));
                }
            }
        }
        throw ProblemCode.SOURCE_UNAVAILABLE.because(
                "The tables kept failing or healing, so they did not reach one instant in " + MOST_PASSES
                        + " tries. Nothing was delivered. Ask again.");
    }

    /** Gives the subscriptions as they are once no run is going. Empty if a load is to be tried again. */
    private Optional<Map<String, Subscription>> load(List<ReplicatedTable> ready) {
        Set<String> live = tables.beingRead(lease.name());
        if (!each(
                ready.stream()
                        .filter(table -> live.contains(table.subscription().entity())),
                false,
                table -> {
                    reads.awaitInherited(lease, table);
                    return true;
                })) {
            return Optional.empty();
        }
        Map<String, Subscription> before = reads.subscriptions(lease);
        List<ReplicatedTable> loads = ready.stream()
                .filter(table -> !table.readyPlan().isKeyless() && TableReads.needsLoad(of(before, table)))
                .toList();
        boolean loaded = each(loads.stream(), true, table -> {
            reads.load(lease, table);
            return true;
        });
        return loaded ? Optional.of(loads.isEmpty() ? before : reads.subscriptions(lease)) : Optional.empty();
    }

    private boolean catchUp(
            List<ReplicatedTable> ready, Map<String, Subscription> subscriptions, @Nullable PinnedSource pinned) {
        Set<Long> unchanged = pinned == null ? Set.of() : reads.unchanged(ready, subscriptions, pinned.source());
        // On a shared connection one table's failure may close it, which is no fault of those that come later.
        return each(
                ready.stream()
                        .filter(table ->
                                !unchanged.contains(of(subscriptions, table).id())),
                pinned == null || pinned.concurrent(),
                table -> (pinned == null || pinned.intact().getAsBoolean())
                        && reads.catchUp(
                                lease, table, of(subscriptions, table), pinned == null ? null : pinned.source()));
    }

    /** Returns whether every table has either succeeded or been left out. */
    private boolean each(Stream<ReplicatedTable> some, boolean concurrently, Predicate<ReplicatedTable> work) {
        AtomicBoolean settled = new AtomicBoolean(true);
        lease.forEach(some.filter(table -> !leftOut.containsKey(table.name())).toList(), concurrently, table -> {
            try {
                if (!work.test(table)) {
                    settled.set(false);
                }
            } catch (RuntimeException e) {
                if (!leaveOut(table, TableFaults.blame(e, source, lease))) {
                    settled.set(false);
                }
            }
        });
        return settled.get();
    }

    /** Returns false if the table is worth another try. */
    private boolean leaveOut(ReplicatedTable table, Problem problem) {
        int failed = failures.merge(table.name(), 1, Integer::sum);
        if (TableFaults.isWorthRetrying(problem) && failed < TableFaults.TRIES && table.error() == null) {
            return false;
        }
        leftOut.put(table.name(), problem);
        return true;
    }

    private void noteErrors(List<ReplicatedTable> ready) {
        List<ReplicatedTable> changed = ready.stream()
                .filter(table -> table.error() != null || leftOut.containsKey(table.name()))
                .toList();
        if (!changed.isEmpty()) {
            lease.write(() -> changed.forEach(table -> tables.read(table, leftOut.get(table.name()))));
        }
    }

    private static Subscription of(Map<String, Subscription> subscriptions, ReplicatedTable table) {
        Subscription subscription = subscriptions.get(table.subscription().entity());
        if (subscription == null) {
            throw ProblemCode.INTERRUPTED.because("The table " + table.name() + " is being set up again. Ask again.");
        }
        return subscription;
    }
}
