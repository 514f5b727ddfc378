package dev.tidemark.engine.run;

import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.store.spill.Spill;
import java.time.Clock;
import java.util.List;
import org.springframework.data.domain.Limit;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Confirms runs, takes that back, and removes the rows of confirmed runs when their time is up. */
@Service
public class Confirmations {
    /** Bounds how long a subscription stays locked. */
    private static final Limit EXPIRED_AT_ONCE = Limit.of(200);

    private final RunRepository repository;
    private final RunNumbers numbers;
    private final Subscriptions subscriptions;
    private final Spill spill;
    private final Clock clock;

    Confirmations(RunRepository repository, RunNumbers numbers, Subscriptions subscriptions, Spill spill, Clock clock) {
        this.repository = repository;
        this.numbers = numbers;
        this.subscriptions = subscriptions;
        this.spill = spill;
        this.clock = clock;
    }

    /** Confirms for a caller of the API, which a subscription with a target does not have. */
    @Transactional
    public RunView ackAsReader(SubscriptionId id, long number, boolean through) {
        subscriptions.lock(id).requireReader();
        return ack(id, number, through);
    }

    /** @param through whether earlier unconfirmed runs are confirmed too, and not a reason to refuse */
    @Transactional
    public RunView ack(SubscriptionId id, long number, boolean through) {
        Subscription subscription = subscriptions.lock(id);
        Run run = repository
                .findFrom(id, number)
                .filter(found -> found.standsFor(number))
                .orElseThrow(() -> Runs.missing(subscription, number));
        run.viewAs(number).requireComplete();
        List<Run> unconfirmed = repository.unconfirmedThrough(id, number);
        if (!through && !unconfirmed.isEmpty() && unconfirmed.get(0).number() < number) {
            long earlier = unconfirmed.get(0).number();
            throw ProblemCode.EARLIER_RUN_UNCONFIRMED
                    .because("Run " + earlier
                            + " is not confirmed yet. Read and confirm it first, or add ?through=true.")
                    .with("run", earlier);
        }
        for (Run due : unconfirmed) {
            due.confirm(clock.instant());
            if (subscription.retention().isZero()) {
                expire(subscription, due);
            }
        }
        return run.viewAs(number);
    }

    /** Makes run {@code toRun} and all later ones that have content unconfirmed again. */
    @Transactional
    public void rewind(SubscriptionId id, long toRun) {
        Subscription subscription = subscriptions.lock(id);
        requireSpill(subscription);
        if (toRun < 1 || toRun > numbers.last(id)) {
            throw Runs.missing(subscription, toRun);
        }
        if (toRun <= subscription.expiredThrough()) {
            throw ProblemCode.EXPIRED.because("The rows of run " + subscription.expiredThrough()
                    + " and before are no longer stored. Rewind to a later run, or reinit.");
        }
        repository.storedFrom(id, toRun, Limit.unlimited()).forEach(Run::unconfirm);
    }

    public static void requireSpill(Subscription subscription) {
        if (!subscription.settings().spill()) {
            throw ProblemCode.NO_SPILL.because(
                    "The subscription has spill false, so it stores no rows. Read it with POST "
                            + subscription.name().path() + "/delta, or set spill to true.");
        }
    }

    /** Returns whether any run expired, so that there may be more. */
    @Transactional
    public boolean expireDue(SubscriptionId id) {
        Subscription subscription = subscriptions.lock(id);
        List<Run> due = repository.confirmedBy(id, clock.instant().minus(subscription.retention()), EXPIRED_AT_ONCE);
        due.forEach(run -> expire(subscription, run));
        return !due.isEmpty();
    }

    public void expire(Subscription subscription, Run run) {
        spill.delete(run.id());
        run.expire();
        subscription.expireThrough(run.number());
    }
}
