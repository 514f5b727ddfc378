package dev.tidemark.engine.recovery;

import dev.tidemark.capture.compare.Ledgers;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.Confirmations;
import dev.tidemark.engine.run.Run;
import dev.tidemark.engine.run.RunRepository;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.store.spill.PackageDamaged;
import java.time.Clock;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Gives up a run whose packages cannot be read, so that a load takes its place. */
@Component
class DamagedRuns {
    private final RunRepository repository;
    private final Subscriptions subscriptions;
    private final Healing healing;
    private final Ledgers ledgers;
    private final Confirmations confirmations;
    private final Clock clock;

    DamagedRuns(
            RunRepository repository,
            Subscriptions subscriptions,
            Healing healing,
            Ledgers ledgers,
            Confirmations confirmations,
            Clock clock) {
        this.repository = repository;
        this.subscriptions = subscriptions;
        this.healing = healing;
        this.ledgers = ledgers;
        this.confirmations = confirmations;
        this.clock = clock;
    }

    /** A subscription that stops keeps the run until its reinit, since the other packages may be worth saving. */
    @EventListener
    @Transactional
    void giveUp(PackageDamaged damage) {
        Subscription subscription = repository
                .subscriptionOf(damage.runId())
                .flatMap(subscriptions::lockIfPresent)
                .orElse(null);
        Run run = repository.lock(damage.runId()).orElse(null);
        if (subscription == null || run == null || run.view().expired()) {
            return;
        }
        if (run.status() != RunStatus.COMPLETE) {
            run.forbidResume();
            return;
        }
        String reason = "Package " + damage.number() + " of run " + run.number() + " is damaged.";
        if (subscription.positions().current() == null || healing.heal(subscription, reason)) {
            run.giveUp(ProblemCode.SPILL_UNREADABLE.because(reason + " A load takes its place."), clock.instant());
            confirmations.expire(subscription, run);
            ledgers.runLost(subscription.id(), run.number());
        }
    }
}
