package dev.tidemark.observability.notification;

import dev.tidemark.definition.subscription.LastFailure;
import dev.tidemark.definition.subscription.LastSchemaChange;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.observability.health.SubscriptionHealth;
import dev.tidemark.observability.notification.NotifiedState.Condition;
import dev.tidemark.observability.notification.SubscriptionEvent.EventType;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.TargetView;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The events that lead from what the webhook was told of a subscription to the subscription's present state. */
final class StateTransition {
    /** A webhook that has just been set is not told of what ended longer ago than this. */
    static final Duration RECENT = Duration.ofDays(1);

    private final SubscriptionHealth health;
    private final Subscription subscription;
    private final NotifiedState told;
    private final Instant now;
    private final List<SubscriptionEvent> events = new ArrayList<>();
    private Condition condition;

    /** @param heals the heals since the one that was last told */
    StateTransition(NotifiedState told, SubscriptionHealth health, List<SubscriptionHealth.Heal> heals, Instant now) {
        this.health = health;
        this.subscription = health.subscription();
        this.told = told;
        this.now = now;
        condition = told.condition();
        addRunFailure();
        addSchemaChange();
        heals.stream()
                .filter(heal -> isRecent(heal.at()))
                .forEach(heal -> add(EventType.HEALED, heal.at(), heal.run(), null, heal.reason()));
        events.sort(Comparator.comparing(SubscriptionEvent::at));
        addPresentCondition();
    }

    List<SubscriptionEvent> events() {
        return events;
    }

    NotifiedState result() {
        LastFailure failure = subscription.outcomes().lastFailure();
        SubscriptionHealth.Heal heal = health.lastHeal();
        LastSchemaChange change = subscription.columns().lastChange();
        return new NotifiedState(
                condition,
                failure == null ? null : failure.at(),
                heal == null ? told.healedRun() : heal.run(),
                change == null ? 0 : change.run());
    }

    /** A failure is told even if it has passed since the last look. Further failures in a row are no change. */
    private void addRunFailure() {
        LastFailure failure = subscription.outcomes().lastFailure();
        if (failure != null
                && !failure.at().equals(told.failedAt())
                && condition != Condition.FAILED
                && (subscription.outcomes().isFailing() || isRecent(failure.at()))) {
            add(EventType.FAILED, failure.at(), failure.run(), failure.code(), failure.detail());
            condition = Condition.FAILED;
        }
    }

    private void addSchemaChange() {
        LastSchemaChange change = subscription.columns().lastChange();
        if (change != null && change.run() != told.schemaChangedRun() && isRecent(change.at())) {
            add(EventType.SCHEMA_CHANGED, change.at(), change.run(), null, String.join(" ", change.changes()));
        }
    }

    private void addPresentCondition() {
        TargetView.Failure targetError = health.targetFailure();
        if (subscription.status() == Subscription.Status.NEEDS_REINIT) {
            if (condition != Condition.STOPPED) {
                String reason = Objects.requireNonNull(subscription.statusReason());
                add(EventType.STOPPED, now, null, ProblemCode.NEEDS_REINIT, reason);
            }
            condition = Condition.STOPPED;
        } else if (targetError != null) {
            if (condition == Condition.WORKING) {
                add(EventType.FAILED, targetError.at(), targetError.run(), targetError.code(), targetError.detail());
                condition = Condition.FAILED;
            }
        } else if (subscription.outcomes().isFailing() || health.awaitsLoad()) {
            condition = condition == Condition.STOPPED ? Condition.RESTARTED : condition;
        } else if (condition != Condition.WORKING) {
            add(EventType.RECOVERED, now, null, null, "Its runs succeed again.");
            condition = Condition.WORKING;
        }
    }

    private boolean isRecent(Instant time) {
        return time.isAfter(now.minus(RECENT));
    }

    private void add(EventType type, Instant at, @Nullable Long run, @Nullable ProblemCode code, String detail) {
        events.add(new SubscriptionEvent(
                type, null, health.id().entity(), health.id().subscriber(), at, run, code, detail));
    }
}
