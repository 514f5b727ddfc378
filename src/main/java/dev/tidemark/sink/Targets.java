package dev.tidemark.sink;

import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionDropping;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.postgres.TableWriter;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** The subscriptions' targets. */
@Service
public class Targets {
    private final TargetStore store;
    private final Sinks destinations;
    private final Subscriptions subscriptions;
    private final Runs runs;
    private final ApplyQueue queue;
    private final TransactionTemplate transaction;

    Targets(
            TargetStore store,
            Sinks destinations,
            Subscriptions subscriptions,
            Runs runs,
            ApplyQueue queue,
            TransactionTemplate transaction) {
        this.store = store;
        this.destinations = destinations;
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
        return store.all().stream().map(this::view).toList();
    }

    public List<Target> ofArea(String name) {
        return store.ofArea(name).stream().map(this::target).toList();
    }

    public List<Target> ofCharacteristic(String name) {
        return store.ofCharacteristic(name).stream().map(this::target).toList();
    }

    public TargetView get(SubscriptionId id) {
        subscriptions.get(id);
        return find(id).orElseThrow(() -> ProblemCode.NOT_FOUND.because(
                "The subscription " + id + " has no target. PUT " + id.path() + "/target gives it one."));
    }

    /** Whether the subscription had no target before. */
    public boolean define(SubscriptionId id, TargetDefinition typed) {
        Subscription subscription = subscriptions.get(id);
        subscription.requireNotDropping();
        if (!subscription.settings().spill()) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "A target reads stored runs, so the subscription needs spill true.");
        }
        SubscribedTable subscribed = destinations.subscribed(subscription);
        TargetDefinition definition = destinations.resolve(typed, subscribed);
        Optional<TargetStore.Stored> before = store.find(id);
        if (before.filter(
                        old -> old.definition().equals(definition) && old.seen().error() == null)
                .isPresent()) {
            return false;
        }
        TableWriter destination = destinations.open(definition, subscribed);
        store.claiming(destination.claim())
                .filter(other -> !other.id().equals(id))
                .ifPresent(other -> {
                    throw ProblemCode.CONFLICT.because("The subscription " + other.id() + " writes to "
                            + destination.claim() + " already. Choose another, or DELETE that target first.");
                });
        destination.warehouse().run(session -> {
            session.lock(destination.table());
            List<String> warnings = destinations.prepare(session, id, destination);
            // Saved last, so that a refusal by either database leaves both as they were.
            transaction.executeWithoutResult(status -> {
                Subscription locked = subscriptions.lock(id);
                locked.requireNotDropping();
                locked.stampChanges(destination.needsChangeTime());
                store.save(locked.id(), definition, destination.claim(), warnings);
            });
        });
        queue.request(id);
        return before.isEmpty();
    }

    /** Whether there was one. Its tables stay, with the bookmark from which a later PUT goes on. */
    public boolean delete(SubscriptionId id) {
        return transaction.execute(status -> {
            Subscription locked = subscriptions.lock(id);
            locked.stampChanges(false);
            return store.delete(locked.id());
        });
    }

    /** The drop may wait for its source, but its runs are gone at once. */
    @EventListener
    void subscriptionDropping(SubscriptionDropping event) {
        store.delete(event.id());
    }

    private Target target(TargetStore.Stored stored) {
        return new Target(stored.definition(), destinations.subscribed(subscriptions.get(stored.id())));
    }

    private TargetView view(TargetStore.Stored stored) {
        TargetStore.Seen seen = stored.seen();
        Bookmark bookmark = Objects.requireNonNullElse(seen.bookmark(), Bookmark.start(""));
        return new TargetView(
                stored.id().entity(),
                stored.id().subscriber(),
                stored.definition(),
                status(stored),
                seen.appliedRun() == 0 ? null : seen.appliedRun(),
                bookmark.appliedAt(),
                bookmark.runs(),
                bookmark.rows(),
                bookmark.deletes(),
                seen.heldBy(),
                seen.error(),
                subscriptions
                        .find(stored.id())
                        .map(Subscription::lastSchemaChange)
                        .orElse(null),
                seen.warnings());
    }

    private TargetView.Status status(TargetStore.Stored stored) {
        if (stored.seen().error() != null) {
            return TargetView.Status.FAILED;
        }
        if (stored.seen().heldBy() != null) {
            return TargetView.Status.HELD;
        }
        return runs.nextStored(stored.id(), stored.seen().appliedRun()).isPresent()
                ? TargetView.Status.BEHIND
                : TargetView.Status.CURRENT;
    }
}
