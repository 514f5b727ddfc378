package dev.tidemark.engine.run;

import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.store.spill.Spill;
import java.time.Clock;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Cancels runs. The pointer stays where it was, so nothing is lost. */
@Service
public class Cancellations {
    private final RunRepository repository;
    private final Subscriptions subscriptions;
    private final Spill spill;
    private final RunSignals signals;
    private final Clock clock;

    Cancellations(RunRepository repository, Subscriptions subscriptions, Spill spill, RunSignals signals, Clock clock) {
        this.repository = repository;
        this.subscriptions = subscriptions;
        this.spill = spill;
        this.signals = signals;
        this.clock = clock;
    }

    @Transactional
    public RunView cancel(SubscriptionId id, long number) {
        Subscription subscription = subscriptions.lock(id);
        Run run = repository.lock(id, number).orElseThrow(() -> Runs.missing(subscription, number));
        if (run.status() == RunStatus.COMPLETE) {
            throw ProblemCode.CONFLICT.because(
                    "Run " + number + " is complete and has moved the pointer. Read and confirm it.");
        }
        if (run.status() != RunStatus.CANCELLED) {
            cancel(subscription, run, "A caller cancelled it.");
        }
        return run.view();
    }

    /**
     * Cancels the failed run of a locked subscription, whose bounds are about to lose their meaning.
     *
     * @param liveToo whether a live run is cancelled as well, and not a reason to refuse
     */
    @Transactional(propagation = Propagation.MANDATORY)
    public void cancelOpen(Subscription subscription, boolean liveToo, String reason) {
        repository.lockOpen(subscription.name()).ifPresent(run -> {
            if (run.status().isLive() && !liveToo) {
                throw inTheWay(run);
            }
            cancel(subscription, run, reason);
        });
    }

    /** Deletes all runs and packages of a locked subscription. */
    @Transactional(propagation = Propagation.MANDATORY)
    public void discardAll(Subscription subscription) {
        repository.flush();
        repository.deleteOf(subscription.name());
    }

    public void cancel(Subscription subscription, Run run, String reason) {
        cancel(
                subscription,
                run,
                ProblemCode.RUN_CANCELLED.because(reason + " The pointer has not moved; ask for a new run."));
    }

    public void cancel(Subscription subscription, Run run, Problem reason) {
        run.cancel(reason, clock.instant());
        subscription.waitFor(null);
        spill.delete(run.id());
        // Now, since only one run may be open and Hibernate would insert the next before it updates this one.
        repository.flush();
        signals.changed(run);
    }

    public static Problem inTheWay(Run live) {
        return ProblemCode.RUN_ACTIVE
                .because("Run " + live.number() + " is " + live.status() + ". Wait for it, or POST "
                        + live.view().path() + "/cancel.")
                .with("run", live.number());
    }
}
