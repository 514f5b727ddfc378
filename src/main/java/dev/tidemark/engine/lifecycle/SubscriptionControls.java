package dev.tidemark.engine.lifecycle;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.compare.Ledgers;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.Cancellations;
import dev.tidemark.problem.ProblemCode;
import java.time.Clock;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Pauses subscriptions and moves their pointers by hand. */
@Service
public class SubscriptionControls {
    private static final Logger LOG = LoggerFactory.getLogger(SubscriptionControls.class);

    private final Subscriptions subscriptions;
    private final Captures captures;
    private final Ledgers ledgers;
    private final Cancellations cancellations;
    private final TransactionTemplate transaction;
    private final Clock clock;

    SubscriptionControls(
            Subscriptions subscriptions,
            Captures captures,
            Ledgers ledgers,
            Cancellations cancellations,
            TransactionTemplate transaction,
            Clock clock) {
        this.subscriptions = subscriptions;
        this.captures = captures;
        this.ledgers = ledgers;
        this.cancellations = cancellations;
        this.transaction = transaction;
        this.clock = clock;
    }

    /** A live run goes on to its end. */
    public Subscription pause(SubscriptionId id) {
        return change(id, Subscription::pause);
    }

    public Subscription resume(SubscriptionId id) {
        return change(id, subscription -> {
            subscription.resume();
            subscription.wake(clock.instant());
        });
    }

    /**
     * Unconfirmed runs stay, and come before the new initial load.
     *
     * @param loadAll whether that load gives all rows, whatever the init mode and the start pointer
     */
    public Subscription reinit(SubscriptionId id, boolean loadAll) {
        Subscription seen = subscriptions.get(id);
        CapturedSubscription captured = subscriptions.captured(seen);
        Position start = loadAll
                ? null
                : SubscriptionRegistration.startOf(captures.of(captured.entity()), captured, seen.settings());
        return change(id, subscription -> {
            cancellations.cancelOpen(subscription, true, "The subscription was reinitialised.");
            subscription.reinit(start, loadAll);
            subscription.wake(clock.instant());
        });
    }

    public Subscription movePointer(SubscriptionId id, String pointer) {
        CapturedSubscription captured = subscriptions.captured(subscriptions.get(id));
        Position position = captures.of(captured.entity()).positionAt(captured, pointer);
        return change(id, subscription -> {
            if (!subscription.settings().followsChanges()) {
                throw ProblemCode.CONFLICT.because(
                        "With FULL_EACH_RUN a subscription has no pointer. Change its initMode.");
            }
            cancellations.cancelOpen(subscription, false, "The pointer was moved.");
            LOG.info(
                    "Moving the pointer of {} from {} to {}",
                    id,
                    subscription.positions().pointer(),
                    position.pointer());
            ledgers.pointerMoved(captured, subscription.positions().current());
            subscription.positions().advanceTo(position, false, clock.instant());
        });
    }

    private Subscription change(SubscriptionId id, Consumer<Subscription> change) {
        return transaction.execute(status -> {
            Subscription subscription = subscriptions.lock(id);
            subscription.requireNotDropping();
            change.accept(subscription);
            return subscription;
        });
    }
}
