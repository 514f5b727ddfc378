package dev.tidemark.sink;

import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionDropping;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.http.Dropped;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;

/** The subscriptions' targets. */
@Service
public class Targets {
    private final TargetStore store;
    private final Sinks sinks;
    private final TargetViews views;
    private final WorkTables workTables;
    private final Subscriptions subscriptions;
    private final Runs runs;
    private final ApplyQueue queue;
    private final TransactionTemplate transaction;

    Targets(
            TargetStore store,
            Sinks sinks,
            TargetViews views,
            WorkTables workTables,
            Subscriptions subscriptions,
            Runs runs,
            ApplyQueue queue,
            TransactionTemplate transaction) {
        this.store = store;
        this.sinks = sinks;
        this.views = views;
        this.workTables = workTables;
        this.subscriptions = subscriptions;
        this.runs = runs;
        this.queue = queue;
        this.transaction = transaction;
    }

    /** As it was last seen: this asks only the state database. */
    public Optional<TargetView> find(SubscriptionId id) {
        return store.find(id).map(this::view);
    }

    /** In the order of entity and subscriber. */
    public List<TargetView> all() {
        List<TargetView> all = new ArrayList<>();
        for (TargetStore.Stored stored : store.all()) {
            try {
                all.add(view(stored));
            } catch (Problem problem) {
                // A subscription that is dropped meanwhile must not fail the list.
                if (problem.code() != ProblemCode.NOT_FOUND) {
                    throw problem;
                }
            }
        }
        return all;
    }

    public List<Target> ofArea(String name) {
        return store.ofArea(name).stream().map(this::target).toList();
    }

    public List<Target> ofCharacteristic(String name) {
        return store.ofCharacteristic(name).stream().map(this::target).toList();
    }

    public TargetView get(SubscriptionId id) {
        return view(stored(id));
    }

    /** Whether the subscription had no target before. */
    public boolean define(SubscriptionId id, TargetDefinition typed) {
        Subscription subscription = subscriptions.get(id);
        subscription.requireNotDropping();
        if (!subscription.settings().spill()) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "A target reads stored runs, so the subscription needs spill true.");
        }
        SubscribedTable subscribed = sinks.subscribed(subscription);
        return attach(sinks.resolve(typed, subscribed), subscribed, false);
    }

    boolean attach(TargetDefinition definition, SubscribedTable subscribed, boolean grouped) {
        SubscriptionId id = subscribed.id();
        Optional<TargetStore.Stored> before = store.find(id);
        if (before.filter(
                        old -> old.definition().equals(definition) && old.seen().error() == null)
                .isPresent()) {
            return false;
        }
        Sink sink = sinks.open(definition, subscribed);
        SinkTable table = sink.describe(id);
        requireUnclaimed(id, table);
        sink.attach(
                id,
                (bookmark, warnings) -> transaction.executeWithoutResult(status -> {
                    Subscription locked = subscriptions.lock(id);
                    locked.requireNotDropping();
                    locked.stampChanges(table.needsChangeTime());
                    locked.consumedBy(
                            table.appends() ? Subscription.Consumer.APPENDING_TARGET : Subscription.Consumer.TARGET);
                    locked.columns().inherit(bookmark.details().columns().keySet());
                    store.find(id).ifPresent(workTables::retire);
                    workTables.abandon(id);
                    store.save(locked.id(), definition, table.claim(), bookmark, warnings);
                    if (grouped) {
                        store.group(locked.id());
                    }
                }));
        workTables.purge(id);
        if (!grouped) {
            queue.request(id);
        }
        return before.isEmpty();
    }

    void requireUnclaimed(SubscriptionId id, SinkTable table) {
        store.claiming(table.claim()).filter(other -> !other.id().equals(id)).ifPresent(other -> {
            throw ProblemCode.CONFLICT.because("The subscription " + other.id() + " writes to " + table.claim()
                    + " already. Choose another, or DELETE that target first.");
        });
    }

    /**
     * Waits for the run that is under way, if one is, and applies all complete runs.
     *
     * @return the target, which is CURRENT unless it is held or the time is up
     * @throws Problem if the apply fails, or the subscription does not follow its source
     */
    public TargetView apply(SubscriptionId id, Duration patience) {
        stored(id);
        long deadline = System.nanoTime() + patience.toNanos();
        Supplier<Duration> left = () -> Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
        TargetViews.Assessment assessment;
        do {
            boolean runEnded = runs.newestFirst(id, Long.MAX_VALUE, 1).stream()
                    .noneMatch(run -> runs.awaitEnd(run, left.get()).status().isLive());
            boolean applied = queue.request(id).await(left.get());
            assessment = views.assess(stored(id), !runEnded || !applied);
        } while (assessment.view().status() == TargetView.Status.BEHIND
                && !left.get().isZero());
        if (assessment.staleness() != null && assessment.view().status() == TargetView.Status.STALE) {
            throw assessment.staleness();
        }
        return assessment.view();
    }

    /**
     * The user's tables stay, with the bookmark from which a later PUT goes on.
     *
     * @param purge whether the sink's work tables go, also those of a target that was deleted earlier
     */
    public Dropped delete(SubscriptionId id, boolean purge) {
        boolean existed = transaction.execute(status -> {
            Subscription locked = subscriptions.lock(id);
            locked.stampChanges(false);
            locked.consumedBy(Subscription.Consumer.READER);
            return remove(id, purge);
        });
        return new Dropped(Dropped.of(existed).result(), workTables.purge(id).orElse(null));
    }

    /** The drop may wait for its source, but its runs are gone at once. */
    @EventListener
    void subscriptionDropping(SubscriptionDropping event) {
        remove(event.subscription(), true);
    }

    /** Runs after the commit, so that a slow target does not keep the subscription locked. */
    @TransactionalEventListener
    @Transactional(propagation = Propagation.NOT_SUPPORTED)
    void subscriptionDropped(SubscriptionDropping event) {
        workTables.purge(event.subscription());
    }

    private boolean remove(SubscriptionId id, boolean purge) {
        Optional<TargetStore.Stored> target = store.find(id);
        target.ifPresent(workTables::retire);
        if (purge) {
            workTables.abandon(id);
        }
        return target.isPresent() && store.delete(target.get().row());
    }

    private TargetStore.Stored stored(SubscriptionId id) {
        subscriptions.get(id);
        return store.find(id)
                .orElseThrow(() -> ProblemCode.NOT_FOUND.because(
                        "The subscription " + id + " has no target. PUT " + id.path() + "/target gives it one."));
    }

    private Target target(TargetStore.Stored stored) {
        return new Target(stored.definition(), sinks.subscribed(subscriptions.get(stored.id())));
    }

    private TargetView view(TargetStore.Stored stored) {
        return views.assess(stored, false).view();
    }
}
