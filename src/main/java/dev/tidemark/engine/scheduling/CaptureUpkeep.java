package dev.tidemark.engine.scheduling;

import dev.tidemark.capture.CaptureMaintenance;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.Position;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.recovery.Healing;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.time.Clock;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Tells each capture how far it may prune, and records its verdict. */
@Service
public class CaptureUpkeep {

    private final Healing healing;
    private final Subscriptions subscriptions;
    private final Captures captures;
    private final TransactionTemplate transaction;
    private final Clock clock;
    private final UpkeepTurns turns = new UpkeepTurns();

    CaptureUpkeep(
            Healing healing,
            Subscriptions subscriptions,
            Captures captures,
            TransactionTemplate transaction,
            Clock clock) {
        this.healing = healing;
        this.subscriptions = subscriptions;
        this.captures = captures;
        this.transaction = transaction;
        this.clock = clock;
    }

    /** A source that is down is asked once a round. */
    void maintainAll() {
        Set<String> down = new HashSet<>();
        Chores.forEach(
                "maintain the capture of",
                turns.next(subscriptions.all()),
                Subscription::name,
                listed -> maintain(listed.name(), down));
    }

    /** Does now, for one subscription, what is done for all at each upkeep interval. */
    public void maintain(SubscriptionId id) {
        maintain(id, new HashSet<>());
    }

    private void maintain(SubscriptionId id, Set<String> down) {
        Subscription seen = subscriptions.find(id).orElse(null);
        if (seen == null || seen.status() == Subscription.Status.DROPPING) {
            return;
        }
        CapturedSubscription subscription = subscriptions.captured(seen);
        if (down.contains(subscription.source().name())) {
            return;
        }
        try {
            CaptureMaintenance.Footprint footprint =
                    captures.maintenanceOf(subscription.entity()).maintain(subscription, positionsOf(seen));
            record(seen, current -> current.measured(footprint));
        } catch (Problem problem) {
            if (problem.code() != ProblemCode.NEEDS_REINIT) {
                if (problem.code() == ProblemCode.SOURCE_UNAVAILABLE) {
                    down.add(subscription.source().name());
                }
                throw problem;
            }
            // Without a position there was nothing to lose: the initial load repairs the capture, or fails itself.
            if (seen.positions().current() != null) {
                record(seen, current -> healing.reportGap(current, problem.detail()));
            }
        }
    }

    private CaptureMaintenance.@Nullable Positions positionsOf(Subscription subscription) {
        Position current = subscription.positions().current();
        Position keepFrom = subscription.positions().oldestNeeded(clock.instant(), subscription.retention());
        return current == null || keepFrom == null ? null : new CaptureMaintenance.Positions(current, keepFrom);
    }

    private void record(Subscription seen, Consumer<Subscription> finding) {
        transaction.executeWithoutResult(status -> subscriptions
                .lockIfPresent(seen.name())
                .filter(current -> current.id() == seen.id()
                        && current.positions().generation() == seen.positions().generation())
                .ifPresent(finding));
    }
}
