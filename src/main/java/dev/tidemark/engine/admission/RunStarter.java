package dev.tidemark.engine.admission;

import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.execution.DirectRuns;
import dev.tidemark.engine.run.Confirmations;
import dev.tidemark.engine.run.Run;
import dev.tidemark.engine.run.RunRepository;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.ProblemCode;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The ways in which a run comes to be. */
@Service
public class RunStarter {

    /** @param older whether the run was there before this request, so that newer changes may exist */
    public record Picked(RunView run, boolean older) {}

    private final RunRepository repository;
    private final Subscriptions subscriptions;
    private final RequestCheck check;
    private final Admission admission;
    private final IdempotencyKeys keys;
    private final Clock clock;

    RunStarter(
            RunRepository repository,
            Subscriptions subscriptions,
            RequestCheck check,
            Admission admission,
            IdempotencyKeys keys,
            Clock clock) {
        this.repository = repository;
        this.subscriptions = subscriptions;
        this.check = check;
        this.admission = admission;
        this.keys = keys;
        this.clock = clock;
    }

    /** Starts a run or resumes the failed one. Fails with {@code RUN_ACTIVE} and the field {@code run} if one is live. */
    @Transactional
    public RunView start(SubscriptionId id, RunRequest typed, @Nullable String idempotencyKey) {
        Subscription subscription = subscriptions.lock(id);
        Confirmations.requireSpill(subscription);
        RunRequest request = check.check(id, typed);
        Optional<Run> known = Optional.ofNullable(idempotencyKey)
                .flatMap(key -> keys.runOf(id, key, request))
                .flatMap(repository::lock)
                .filter(run ->
                        run.status() == RunStatus.COMPLETE || run.status().isLive());
        if (known.isPresent()) {
            return known.get().view();
        }
        subscription.requireRunnable();
        Run run = admission.admit(subscription, repository.lockOpen(id), request, null);
        if (idempotencyKey != null) {
            keys.bind(id, idempotencyKey, request, run.id());
        }
        return run.view();
    }

    /**
     * The run that a reader needs next: the oldest unconfirmed one, else the live or failed one, else a new one.
     *
     * @param wait how long a run that finds nothing looks again
     */
    @Transactional
    public Picked next(SubscriptionId id, RunRequest typed, Duration wait) {
        Subscription subscription = subscriptions.lock(id);
        Confirmations.requireSpill(subscription);
        subscription.requireReader();
        subscription.requireTrusted();
        RunRequest request = check.check(id, typed);
        Optional<Run> unconfirmed = repository.oldestUnconfirmed(id);
        if (unconfirmed.isPresent()) {
            return new Picked(unconfirmed.get().view(), true);
        }
        Instant waitUntil = deadline(wait);
        Optional<Run> open = repository.lockOpen(id);
        if (open.isPresent() && open.get().status().isLive()) {
            open.get().waitNoLongerThan(waitUntil);
            return new Picked(open.get().view(), true);
        }
        Run run = admission.admit(subscription, open, request, waitUntil);
        return new Picked(run.view(), open.isPresent() && open.get().id() == run.id());
    }

    /** A new run of a subscription without a spill, for the caller to hand to {@link DirectRuns}. */
    @Transactional
    public RunView nextDirect(SubscriptionId id, RunRequest typed, Duration wait) {
        Subscription subscription = subscriptions.lock(id);
        if (subscription.settings().spill()) {
            throw ProblemCode.CONFLICT.because("The subscription has just been given a spill. Ask again.");
        }
        return admission
                .admit(subscription, repository.lockOpen(id), check.check(id, typed), deadline(wait))
                .view();
    }

    /** The run of a broken download, resumed if it has failed. */
    @Transactional
    public RunView again(SubscriptionId id, long number) {
        Subscription subscription = subscriptions.lock(id);
        Confirmations.requireSpill(subscription);
        subscription.requireTrusted();
        subscription.requireReader();
        Run run = repository.lock(id, number).orElseThrow(() -> Runs.missing(subscription, number));
        if (run.status() == RunStatus.FAILED && run.canResume()) {
            subscription.requireRunnable();
            return admission.revive(subscription, run).view();
        }
        return run.status().isLive() ? run.view() : run.view().requireStored();
    }

    private @Nullable Instant deadline(Duration wait) {
        return wait.isZero() ? null : clock.instant().plus(wait);
    }
}
