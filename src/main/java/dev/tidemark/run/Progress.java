package dev.tidemark.run;

import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RunType;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.subscription.Subscription;
import dev.tidemark.subscription.Subscriptions;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Every write that an attempt makes. Each is one transaction, and is refused once the attempt's claim has lapsed. */
@Service
class Progress {
    private final RunRepository repository;
    private final Subscriptions subscriptions;
    private final Cancellations cancellations;
    private final Confirmations confirmations;
    private final Heartbeats heartbeats;
    private final RunSignals signals;
    private final Clock clock;

    Progress(
            RunRepository repository,
            Subscriptions subscriptions,
            Cancellations cancellations,
            Confirmations confirmations,
            Heartbeats heartbeats,
            RunSignals signals,
            Clock clock) {
        this.repository = repository;
        this.subscriptions = subscriptions;
        this.cancellations = cancellations;
        this.confirmations = confirmations;
        this.heartbeats = heartbeats;
        this.signals = signals;
        this.clock = clock;
    }

    @Transactional
    void waitFor(Claim claim, Planning.Waiting waiting) {
        Subscription subscription = subscriptionOf(claim);
        Run run = held(claim);
        run.waitFor(waiting.reason(), waiting.memo());
        subscription.waitFor(waiting.reason());
        signals.changed(run);
    }

    @Transactional
    RunView begin(Claim claim, Start start) {
        Subscription subscription = subscriptionOf(claim);
        Run run = held(claim);
        run.begin(start);
        subscription.waitFor(null);
        return run.view();
    }

    @Transactional
    void fenced(Claim claim, Runnable work) {
        held(claim);
        work.run();
        heartbeats.beatLocked(claim.runId());
    }

    /** The run is locked last, so that a large package keeps neither a heartbeat nor a cancellation waiting. */
    @Transactional
    void addPackage(Claim claim, PackageTally tally, Runnable store, List<Runnable> work) {
        store.run();
        Run run = held(claim);
        work.forEach(Runnable::run);
        heartbeats.beatLocked(claim.runId());
        run.add(tally);
        signals.changed(run);
    }

    /**
     * Moves the pointer and completes the run, as one. A run that found nothing and may still wait stays open.
     *
     * @param unbegun the start of a run that has not stored it yet
     * @return the run as it is now
     */
    @Transactional
    RunView complete(Job job, @Nullable Start unbegun, Plan plan, List<Runnable> work) {
        Subscription subscription = subscriptionOf(job.claim());
        Run run = held(job.claim());
        Instant now = clock.instant();
        if (unbegun != null) {
            run.begin(unbegun);
        }
        work.forEach(Runnable::run);
        Position next = plan.next();
        if (next != null) {
            subscription.advanceTo(next, run.packages() > 0, now);
        }
        subscription.waitFor(null);
        subscription.succeeded(now);
        if (run.waitsForChanges(now)) {
            run.waitFor(null, null);
            return run.view();
        }
        run.complete(plan, subscription.pointer(), now);
        RowSchema schema = Objects.requireNonNull(run.view().schema());
        // A run that confirms itself may never be looked at, so the next one with rows warns of a change again.
        if (job.request().columns() == null && (run.hasContent() || job.run().type() == RunType.INIT)) {
            subscription.delivered(schema.columns());
        }
        if (!job.settings().spill() && run.hasContent()) {
            run.confirm(now);
            confirmations.expire(subscription, run);
        }
        signals.changed(run);
        return run.view();
    }

    /** @param resumable false if the stored packages cannot be continued, whatever the plan said */
    @Transactional
    void fail(Claim claim, Problem problem, boolean resumable) {
        Subscription subscription = subscriptionOf(claim);
        Run run = held(claim);
        if (problem.code() == ProblemCode.NEEDS_REINIT) {
            subscription.needReinit(problem.detail());
        }
        if (!subscription.settings().spill()) {
            cancellations.cancel(subscription, run, problem);
            return;
        }
        run.fail(problem, clock.instant());
        if (!resumable) {
            run.forbidResume();
        }
        subscription.waitFor(null);
        signals.changed(run);
    }

    private Subscription subscriptionOf(Claim claim) {
        return subscriptions.lockIfPresent(claim.subscription()).orElseThrow(Claim.Lapsed::new);
    }

    private Run held(Claim claim) {
        return repository.lock(claim.runId()).filter(run -> run.isHeldBy(claim)).orElseThrow(Claim.Lapsed::new);
    }
}
