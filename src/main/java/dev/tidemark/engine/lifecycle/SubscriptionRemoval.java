package dev.tidemark.engine.lifecycle;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Captures;
import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionDropping;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.Cancellations;
import dev.tidemark.engine.scheduling.RecurringWork;
import dev.tidemark.http.Dropped;
import dev.tidemark.problem.Failures;
import dev.tidemark.source.Sources;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Drops a subscription in two steps, so that nothing stays behind in a source that is down. */
@Service
public class SubscriptionRemoval {
    private static final Duration RETRY_AFTER = Duration.ofSeconds(5);

    private final Subscriptions subscriptions;
    private final Entities entities;
    private final Sources sources;
    private final Captures captures;
    private final Cancellations cancellations;
    private final TransactionTemplate transaction;
    private final ApplicationEventPublisher events;

    SubscriptionRemoval(
            Subscriptions subscriptions,
            Entities entities,
            Sources sources,
            Captures captures,
            Cancellations cancellations,
            TransactionTemplate transaction,
            ApplicationEventPublisher events) {
        this.subscriptions = subscriptions;
        this.entities = entities;
        this.sources = sources;
        this.captures = captures;
        this.cancellations = cancellations;
        this.transaction = transaction;
        this.events = events;
    }

    @Bean
    static RecurringTask<Void> droppingTask(SubscriptionRemoval removal) {
        return RecurringWork.task("dropping", RETRY_AFTER, removal::retry);
    }

    /** @param force cancels a live run, and gives up on a connection that is no longer configured */
    public Dropped drop(SubscriptionId id, boolean force) {
        Optional<Subscription> dropping =
                transaction.execute(status -> subscriptions.lockIfPresent(id).map(subscription -> {
                    if (subscription.status() != Subscription.Status.DROPPING) {
                        cancellations.cancelOpen(subscription, force, "The subscription was dropped.");
                        events.publishEvent(new SubscriptionDropping(id, subscription.id()));
                        subscription.beginDrop();
                        cancellations.discardAll(subscription);
                    }
                    return subscription;
                }));
        return dropping.map(subscription -> new Dropped(Dropped.DropResult.DROPPED, finish(subscription, force)))
                .orElse(Dropped.of(false));
    }

    private void retry() {
        for (Subscription listed : subscriptions.dropping()) {
            // Read again, since an earlier one may have taken long, and the name may be in use anew.
            subscriptions
                    .find(listed.name())
                    .filter(now -> now.id() == listed.id())
                    .ifPresent(now -> finish(now, false));
        }
    }

    /** Returns what is in the way, or null once the subscription is gone. */
    private @Nullable String finish(Subscription subscription, boolean force) {
        String obstacle = release(subscription, force);
        transaction.executeWithoutResult(status -> subscriptions
                .lockIfPresent(subscription.name())
                .filter(current -> current.id() == subscription.id())
                .ifPresent(obstacle == null ? subscriptions::delete : current -> current.waitFor(obstacle)));
        return obstacle;
    }

    private @Nullable String release(Subscription subscription, boolean force) {
        try {
            String connection =
                    entities.get(subscription.name().entity()).definition().connection();
            if (sources.find(connection).isEmpty()) {
                return force
                        ? null
                        : "The connection '" + connection
                                + "' is not configured. Configure it, or DELETE with ?force=true to leave what is in that source.";
            }
            CapturedSubscription captured = subscriptions.captured(subscription);
            captures.maintenanceOf(captured.entity()).release(captured);
            return null;
        } catch (RuntimeException e) {
            return Failures.explain(e).detail();
        }
    }
}
