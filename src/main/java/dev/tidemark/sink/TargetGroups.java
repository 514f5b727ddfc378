package dev.tidemark.sink;

import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.store.spill.Spill;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/** Applies the runs of several subscriptions to one sink together. Like {@link Applier}, it may die at any point. */
@Service
public class TargetGroups {
    /**
     * One table of a group.
     *
     * @param through its last run that may be applied
     * @param dispensable whether the others go on while it waits for a load
     */
    public record GroupedTable(SubscriptionId id, long through, boolean dispensable) {}

    /** What became of an apply that did not fail. */
    public sealed interface GroupOutcome {}

    /**
     * @param transactions how many the sink needed
     * @param tagged whether the tables commit one by one, so that only a tag shows them at one instant
     */
    public record GroupApplied(int transactions, boolean tagged) implements GroupOutcome {}

    /** Nothing was written, because a table needs a load that only the next run can bring. */
    public record GroupNeedsLoad() implements GroupOutcome {}

    /** Another session is writing to a table, or has just done so. Ask again shortly. */
    public record GroupBusy() implements GroupOutcome {}

    private static final class Contended extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Contended() {
            super(null, null, false, false);
        }
    }

    private final TargetStore store;
    private final Targets targets;
    private final Sinks sinks;
    private final Backlog backlog;
    private final TargetGaps gaps;
    private final Subscriptions subscriptions;
    private final GroupCommits groupCommits;
    private final Spill spill;

    TargetGroups(
            TargetStore store,
            Targets targets,
            Sinks sinks,
            Backlog backlog,
            TargetGaps gaps,
            Subscriptions subscriptions,
            GroupCommits groupCommits,
            Spill spill) {
        this.store = store;
        this.targets = targets;
        this.sinks = sinks;
        this.backlog = backlog;
        this.gaps = gaps;
        this.subscriptions = subscriptions;
        this.groupCommits = groupCommits;
        this.spill = spill;
    }

    /**
     * Gives the subscription a target that only {@link #apply} writes to.
     *
     * @param mayTakeOver whether it does so even where the table is another writer's
     * @return whether it was another writer's
     */
    public boolean define(SubscriptionId id, TargetDefinition typed, boolean mayTakeOver) {
        Subscription subscription = subscriptions.get(id);
        subscription.requireNotDropping();
        SubscribedTable subscribed = sinks.subscribed(subscription);
        TargetDefinition definition = sinks.resolve(typed, subscribed);
        boolean occupied = isOccupied(definition, subscribed);
        if (!occupied || mayTakeOver) {
            targets.attach(definition, subscribed, true);
        }
        return occupied;
    }

    /** Checks that the target would fit such a subscription, and changes nothing. Returns whether it is occupied. */
    public boolean check(TargetDefinition typed, SubscribedTable subscribed) {
        return isOccupied(sinks.resolve(typed, subscribed), subscribed);
    }

    private boolean isOccupied(TargetDefinition resolved, SubscribedTable subscribed) {
        Sink sink = sinks.open(resolved, subscribed);
        targets.requireUnclaimed(subscribed.id(), sink.describe(subscribed.id()));
        return sink.isOccupied(subscribed.id());
    }

    /**
     * Clears the columns that have left the source and that a mask covers, which the entity cannot name any more.
     *
     * @param masked picks them from the names of the columns that have been written
     */
    public void withdrawMasked(SubscriptionId id, Function<List<String>, Set<String>> masked) {
        TargetStore.Stored target = store.find(id).orElseThrow();
        Bookmark seen = target.seen().bookmark();
        Set<String> covered = seen == null
                ? Set.of()
                : masked.apply(List.copyOf(seen.details().columns().keySet()));
        if (covered.isEmpty()) {
            return;
        }
        SubscribedTable subscribed = sinks.subscribed(subscriptions.get(id));
        if (!subscribed.allColumns().containsAll(covered)
                && sinks.open(target.definition(), subscribed.alsoHaving(covered))
                        .bookmark(id)
                        .isEmpty()) {
            throw ProblemCode.TARGET_UNAVAILABLE.because(
                    "Another session is writing to the target. Ask again shortly.");
        }
    }

    /**
     * Confirms nothing. A failure that is one table's fault has that table's entity in its field {@code entity}.
     *
     * @param quiet the tables without new runs, which are looked at only if they need a tag or the target seems to have
     *     been restored
     */
    public GroupOutcome apply(List<GroupedTable> tables, List<GroupedTable> quiet) {
        try {
            return applyUnlessBusy(tables, quiet);
        } catch (Contended e) {
            return new GroupBusy();
        }
    }

    private GroupOutcome applyUnlessBusy(List<GroupedTable> tables, List<GroupedTable> quiet) {
        Map<SubscriptionId, TargetStore.Stored> stored = new HashMap<>();
        tables.forEach(table -> store.find(table.id()).ifPresent(found -> stored.put(table.id(), found)));
        if (stored.isEmpty()) {
            return new GroupApplied(
                    0,
                    quiet.size() > 1
                            && store.find(quiet.get(0).id())
                                    .filter(any -> open(List.of(any)).tagsInstants())
                                    .isPresent());
        }
        Sink sink = open(stored.values());
        boolean tagged = stored.size() + quiet.size() > 1 && sink.tagsInstants();
        if (tagged && !quiet.isEmpty()) {
            return applyToAll(tables, quiet);
        }
        List<Sink.Commit> commits = new ArrayList<>();
        boolean needsLoad = false;
        for (GroupedTable table : tables) {
            TargetStore.Stored target = stored.get(table.id());
            needsLoad |= target != null && !plan(sink, target, table, commits) && !table.dispensable();
        }
        if (!quiet.isEmpty() && (needsLoad || wentBack(commits, stored))) {
            return applyToAll(tables, quiet);
        }
        if (needsLoad) {
            return new GroupNeedsLoad();
        }
        int transactions = groupCommits.commit(sink, commits, stored).orElseThrow(Contended::new);
        if (tagged) {
            sink.tagInstant(tables.stream()
                    .filter(table -> !table.dispensable() && stored.containsKey(table.id()))
                    .collect(Collectors.toMap(GroupedTable::id, GroupedTable::through)));
        }
        return new GroupApplied(transactions, tagged);
    }

    private GroupOutcome applyToAll(List<GroupedTable> tables, List<GroupedTable> quiet) {
        return apply(Stream.concat(tables.stream(), quiet.stream()).toList(), List.of());
    }

    public Optional<String> metadataLocation(SubscriptionId id) {
        return store.find(id)
                .map(TargetStore.Stored::definition)
                .flatMap(definition -> sinks.factory(definition).metadataLocation(definition));
    }

    public RowDifferences compare(SubscriptionId id, LiveRows rows) {
        return open(List.of(store.find(id).orElseThrow(Sink::incomparable))).compare(id, rows);
    }

    private static boolean wentBack(List<Sink.Commit> commits, Map<SubscriptionId, TargetStore.Stored> stored) {
        return commits.stream().anyMatch(commit -> {
            Bookmark seen = Objects.requireNonNull(stored.get(commit.run().subscription()))
                    .seen()
                    .bookmark();
            return seen != null && commit.expected().run() < seen.run();
        });
    }

    private Sink open(Collection<TargetStore.Stored> stored) {
        List<Target> all = stored.stream()
                .map(target -> new Target(target.definition(), sinks.subscribed(subscriptions.get(target.id()))))
                .toList();
        return sinks.factory(all.get(0).definition()).open(all);
    }

    /** Adds the table's commits. Returns false if no run up to its last one follows on from its bookmark. */
    private boolean plan(Sink sink, TargetStore.Stored target, GroupedTable table, List<Sink.Commit> commits) {
        try {
            Bookmark held = sink.bookmark(table.id()).orElseThrow(Contended::new);
            // The mask's load must not overtake this, or old versions and former columns would keep their clear values.
            store.erasePending(target, sink);
            Backlog.Next next = backlog.next(table.id(), held);
            if (next instanceof Backlog.Gap) {
                reportGap(table, held);
                return false;
            }
            if (next instanceof Backlog.Due due && due.run().number() > table.through()) {
                return held.run() >= table.through();
            }
            commits.addAll(chain(target, held, next, table.through()));
            return true;
        } catch (Problem problem) {
            throw problem.with("entity", table.id().entity());
        }
    }

    private void reportGap(GroupedTable table, Bookmark held) {
        Optional<Problem> gap = gaps.report(table.id(), held);
        Subscription subscription = subscriptions.get(table.id());
        boolean loadComes = subscription.positions().current() == null || subscription.isReloadDue();
        if (gap.isPresent() && !table.dispensable() && !loadComes) {
            throw gap.get().code().because("The target lacks runs that are no longer stored. Reinit this table.");
        }
    }

    private List<Sink.Commit> chain(TargetStore.Stored target, Bookmark held, Backlog.Next first, long through) {
        List<Sink.Commit> chain = new ArrayList<>();
        Bookmark at = held;
        for (Backlog.Next next = first;
                next instanceof Backlog.Due due && due.run().number() <= through;
                next = backlog.next(target.id(), at)) {
            StoredRun run = new StoredRun(due.run(), spill, at);
            if (run.replaces() && target.definition().mode() == TargetDefinition.Mode.OVERWRITE) {
                // This also gets past a run that the sink refuses.
                chain.clear();
            }
            chain.add(new Sink.Commit(chain.isEmpty() ? held : at, run));
            if (run.number() == through) {
                break;
            }
            at = at.after(run, at.runEndedAt(), at.details());
        }
        return chain;
    }
}
