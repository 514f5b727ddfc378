package dev.tidemark.engine.lifecycle;

import dev.tidemark.definition.entity.MasksChanged;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.recovery.Healing;
import dev.tidemark.engine.run.Cancellations;
import dev.tidemark.engine.run.Confirmations;
import dev.tidemark.engine.run.Run;
import dev.tidemark.engine.run.RunRepository;
import dev.tidemark.rows.Versions;
import dev.tidemark.store.journal.JournalHolds;
import java.time.Clock;
import java.util.List;
import org.springframework.context.event.EventListener;
import org.springframework.data.domain.Limit;
import org.springframework.stereotype.Component;

/** Makes a new mask hold for the subscriptions that exist: deletes their stored rows, and loads readers again. */
@Component
class MaskChanges {
    private static final String REASON = "The entity's masks were changed.";

    private final JournalHolds journal;
    private final Subscriptions subscriptions;
    private final RunRepository runs;
    private final Cancellations cancellations;
    private final Confirmations confirmations;
    private final Healing healing;
    private final Clock clock;

    MaskChanges(
            JournalHolds journal,
            Subscriptions subscriptions,
            RunRepository runs,
            Cancellations cancellations,
            Confirmations confirmations,
            Healing healing,
            Clock clock) {
        this.journal = journal;
        this.subscriptions = subscriptions;
        this.runs = runs;
        this.cancellations = cancellations;
        this.confirmations = confirmations;
        this.healing = healing;
        this.clock = clock;
    }

    @EventListener
    void apply(MasksChanged change) {
        subscriptions.names().stream()
                .filter(id -> id.entity().equals(change.entity()))
                .flatMap(id -> subscriptions.lockIfPresent(id).stream())
                .forEach(subscription -> apply(change, subscription));
    }

    private void apply(MasksChanged change, Subscription subscription) {
        cancellations.cancelOpen(subscription, true, REASON);
        if (change.hidesMore() && subscription.settings().versions() == Versions.ALL) {
            // The journal has whole rows for it, under the old masks.
            journal.lose(subscription.id(), REASON);
        }
        List<Long> unread = change.hidesMore() ? deleteStoredRuns(subscription) : List.of();
        // A reader that must not be loaded goes on under the new masks, unless it has lost changes.
        if (!healing.reload(subscription, REASON) && !unread.isEmpty()) {
            subscription.needReinit("A new mask deleted the unconfirmed runs " + unread.get(0) + " to "
                    + unread.get(unread.size() - 1) + ", so their changes were not delivered. "
                    + healing.againstLoad(subscription).orElseThrow());
        }
    }

    /** Returns the numbers of the runs that were not confirmed. */
    private List<Long> deleteStoredRuns(Subscription subscription) {
        List<Run> stored = runs.storedFrom(subscription.name(), 1, Limit.unlimited());
        List<Long> unread = stored.stream()
                .filter(run -> run.view().confirmedAt() == null)
                .map(Run::number)
                .toList();
        for (Run run : stored) {
            run.confirm(clock.instant());
            confirmations.expire(subscription, run);
        }
        return unread;
    }
}
