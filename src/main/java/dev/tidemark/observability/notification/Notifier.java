package dev.tidemark.observability.notification;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.engine.scheduling.RecurringWork;
import dev.tidemark.observability.health.HealthQueries;
import dev.tidemark.observability.health.SubscriptionHealth;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Service;

/**
 * Finds changes of state and delivers them to the webhook. It compares stored states and listens to no run, so no crash
 * loses an event and no run waits for a receiver.
 */
@Service
class Notifier {
    private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
    private static final Duration INTERVAL = Duration.ofSeconds(2);
    private static final Duration LEASE = Webhook.TIMEOUT.multipliedBy(4);
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(5);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);
    private static final Duration GIVE_UP_AFTER = Duration.ofDays(3);

    private final @Nullable Webhook webhook;
    private final HealthQueries healthQueries;
    private final Outbox outbox;
    private final ReplicationEvents replications;
    private final Clock clock;

    Notifier(
            NotifySettings settings,
            HealthQueries healthQueries,
            Outbox outbox,
            ReplicationEvents replications,
            Clock clock) {
        this.webhook = settings.url().isBlank() ? null : new Webhook(settings);
        this.healthQueries = healthQueries;
        this.outbox = outbox;
        this.replications = replications;
        this.clock = clock;
    }

    @Bean
    static RecurringTask<Void> eventDetectionTask(Notifier notifier) {
        return RecurringWork.task("event-detection", INTERVAL, notifier::detect);
    }

    @Bean
    static RecurringTask<Void> eventDeliveryTask(Notifier notifier) {
        return RecurringWork.task("event-delivery", INTERVAL, notifier::deliver);
    }

    void detect() {
        if (webhook == null) {
            return;
        }
        // These are read first, so that a subscription's health is never older than what was told of it.
        Map<Long, NotifiedState> notified = outbox.notifiedStates();
        List<SubscriptionHealth> all = healthQueries.all();
        Set<String> owned = replications.ownedEntities();
        for (SubscriptionHealth health : all) {
            if (!owned.contains(health.id().entity())
                    && health.subscription().status() != Subscription.Status.DROPPING) {
                detect(health, notified.getOrDefault(health.subscription().id(), NotifiedState.NOTHING_TOLD));
            }
        }
        replications.detect(clock.instant());
    }

    private void detect(SubscriptionHealth health, NotifiedState told) {
        Instant now = clock.instant();
        SubscriptionHealth.Heal last = health.lastHeal();
        List<SubscriptionHealth.Heal> heals = last == null || last.run() <= told.healedRun()
                ? List.of()
                : healthQueries.heals(health.id(), told.healedRun() + 1, last.run());
        StateTransition transition = new StateTransition(told, health, heals, now);
        if (!transition.result().equals(told)) {
            outbox.add(health.subscription().id(), told, transition.result(), transition.events(), now);
        }
    }

    /** Ends at the first failure, so that a receiver that is down or busy gets one call a round. */
    void deliver() {
        int expired = outbox.removeOlderThan(clock.instant().minus(GIVE_UP_AFTER));
        if (expired > 0) {
            LOG.warn("Gave up {} events that the webhook did not accept in {} days", expired, GIVE_UP_AFTER.toDays());
        }
        try {
            boolean more = true;
            while (webhook != null && more) {
                more = deliverNext(webhook);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean deliverNext(Webhook receiver) throws InterruptedException {
        Instant now = clock.instant();
        Outbox.PendingEvent pending = outbox.claim(now, now.plus(LEASE)).orElse(null);
        if (pending == null) {
            return false;
        }
        Optional<Webhook.DeliveryFailure> failure = receiver.post(pending.id(), pending.event(), now);
        failure.ifPresentOrElse(cause -> postpone(pending, cause), () -> outbox.remove(pending));
        return failure.isEmpty();
    }

    private void postpone(Outbox.PendingEvent pending, Webhook.DeliveryFailure failure) {
        Duration backoff = FIRST_PAUSE.multipliedBy(1L << Math.min(pending.attempts() - 1, Short.SIZE));
        Duration wanted = Collections.max(List.of(backoff, failure.retryAfter()));
        Duration pause = Collections.min(List.of(wanted, LONGEST_PAUSE));
        outbox.retryAt(pending, clock.instant().plus(pause));
        LOG.warn(
                "The webhook did not accept event {}: {}. It is sent again in {} s",
                pending.id(),
                failure.cause(),
                pause.toSeconds());
    }
}
