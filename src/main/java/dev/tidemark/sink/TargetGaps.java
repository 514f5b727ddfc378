package dev.tidemark.sink;

import dev.tidemark.definition.subscription.OnGap;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.recovery.Healing;
import dev.tidemark.engine.run.RunNumbers;
import dev.tidemark.problem.Problem;
import java.util.Optional;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Asks for a load for a target that no stored run can bring up to date. */
@Component
public class TargetGaps {
    private final Backlog backlog;
    private final Subscriptions subscriptions;
    private final Healing healing;
    private final RunNumbers numbers;
    private final TransactionTemplate transaction;

    TargetGaps(
            Backlog backlog,
            Subscriptions subscriptions,
            Healing healing,
            RunNumbers numbers,
            TransactionTemplate transaction) {
        this.backlog = backlog;
        this.subscriptions = subscriptions;
        this.healing = healing;
        this.numbers = numbers;
        this.transaction = transaction;
    }

    /**
     * Where a load is not safe, only the target stops: a stopped subscription would refuse the FULL run that cures it.
     *
     * @return the target's error; empty if a load has closed the gap meanwhile
     */
    Optional<Problem> report(SubscriptionId id, Bookmark bookmark) {
        return transaction.execute(status -> {
            // No run completes under this lock, so the load that is just ending is not asked for again.
            Subscription subscription = subscriptions.lock(id);
            if (!(backlog.next(id, bookmark) instanceof Backlog.Gap gap)) {
                return Optional.empty();
            }
            if (bookmark.run() > numbers.last(id)) {
                // The state database has lost runs, and their numbers must not be given out again.
                numbers.skipAhead(id);
            }
            String remedy = "Start a FULL run, which replaces the target's content.";
            if (healing.againstLoad(subscription).isEmpty()
                    && subscription.settings().onGap() != OnGap.STOP) {
                healing.reportGap(subscription, gap.reason());
                remedy = subscription.isTrusted()
                        ? "The next run is a load, which replaces the target's content."
                        : subscription.stopMessage();
            }
            return Optional.of(gap.code().because(gap.reason() + " " + remedy));
        });
    }

    /** Makes the next run a load, where that is safe, because a person has changed what the target keeps. */
    public void reload(SubscriptionId id, String reason) {
        transaction.executeWithoutResult(
                status -> subscriptions.lockIfPresent(id).ifPresent(locked -> healing.reload(locked, reason)));
    }
}
