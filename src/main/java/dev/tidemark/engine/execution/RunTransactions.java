package dev.tidemark.engine.execution;

import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RunType;
import dev.tidemark.definition.subscription.LastFailure;
import dev.tidemark.definition.subscription.LastSchemaChange;
import dev.tidemark.definition.subscription.OnGap;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.recovery.Healing;
import dev.tidemark.engine.run.Cancellations;
import dev.tidemark.engine.run.Confirmations;
import dev.tidemark.engine.run.EmptyRuns;
import dev.tidemark.engine.run.Heartbeats;
import dev.tidemark.engine.run.PackageTally;
import dev.tidemark.engine.run.Run;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.engine.run.RunProgress;
import dev.tidemark.engine.run.RunRepository;
import dev.tidemark.engine.run.RunSignals;
import dev.tidemark.engine.run.RunStart;
import dev.tidemark.engine.run.RunTypes;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.RowSchema;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Every write that an attempt makes. Each is one transaction, and is refused once the attempt's lease has lapsed. */
@Service
public class RunTransactions {
    private final EmptyRuns emptyRuns;
    private final Healing healing;
    private final RunRepository repository;
    private final Subscriptions subscriptions;
    private final Cancellations cancellations;
    private final Confirmations confirmations;
    private final Heartbeats heartbeats;
    private final RunProgress progress;
    private final RunSignals signals;
    private final Clock clock;

    RunTransactions(
            EmptyRuns emptyRuns,
            Healing healing,
            RunRepository repository,
            Subscriptions subscriptions,
            Cancellations cancellations,
            Confirmations confirmations,
            Heartbeats heartbeats,
            RunProgress progress,
            RunSignals signals,
            Clock clock) {
        this.emptyRuns = emptyRuns;
        this.healing = healing;
        this.repository = repository;
        this.subscriptions = subscriptions;
        this.cancellations = cancellations;
        this.confirmations = confirmations;
        this.heartbeats = heartbeats;
        this.progress = progress;
        this.signals = signals;
        this.clock = clock;
    }

    @Transactional
    void waitFor(RunLease lease, Planning.Waiting waiting) {
        Subscription subscription = subscriptionOf(lease);
        Run run = held(lease);
        run.waitFor(waiting.reason(), waiting.memo());
        subscription.waitFor(waiting.reason());
        signals.changed(run);
    }

    @Transactional
    RunView begin(RunLease lease, RunStart start) {
        Subscription subscription = subscriptionOf(lease);
        Run run = held(lease);
        run.begin(start);
        subscription.waitFor(null);
        return run.view();
    }

    @Transactional
    public void fenced(RunLease lease, Runnable work) {
        progress.lock(lease);
        work.run();
        heartbeats.beatLocked(lease.runId());
    }

    /**
     * The run is locked last, so that a large package keeps neither a heartbeat nor a cancellation waiting.
     *
     * @param publish takes the package's number, which the lock gives out without gaps
     */
    @Transactional
    public void addPackage(
            RunLease lease, PackageTally tally, Runnable store, IntConsumer publish, List<Runnable> work) {
        store.run();
        publish.accept(progress.add(lease, tally));
        work.forEach(Runnable::run);
        heartbeats.beatLocked(lease.runId());
        signals.grew(lease.runId());
    }

    /**
     * Moves the pointer and completes the run, as one. A run that found nothing and may still wait stays open.
     *
     * @param unbegun the start of a run that has not stored it yet
     * @return the run as it is now
     */
    @Transactional
    RunView complete(RunContext context, @Nullable RunStart unbegun, Plan plan, List<Runnable> work) {
        Subscription subscription = subscriptionOf(context.lease());
        Run run = held(context.lease());
        Instant now = clock.instant();
        if (unbegun != null) {
            run.begin(unbegun);
        }
        work.forEach(Runnable::run);
        Position next = plan.next();
        if (next != null) {
            subscription.positions().advanceTo(next, run.packages() > 0, now);
        }
        subscription.waitFor(null);
        subscription.outcomes().succeeded(now);
        if (run.waitsForChanges(now)) {
            run.waitFor(null, null);
            return run.view();
        }
        run.complete(plan, subscription.positions().pointer(), now);
        RowSchema schema = Objects.requireNonNull(run.view().schema());
        if (!context.schemaChange(schema).sentences().isEmpty()) {
            subscription.columns().changed(new LastSchemaChange(run.number(), now, context.changesToTell(schema)));
        }
        if (context.request().columns() == null) {
            subscription
                    .columns()
                    .delivered(schema.columns(), run.hasContent() ? List.of() : context.changesToTell(schema));
        }
        if (context.run().type() == RunType.INIT
                || (context.replaces() && !context.settings().followsChanges())) {
            subscription.loaded();
            // A change of the settings asks for no reload while a load is under way, but this one had begun before.
            if (subscription.settings().isWiderThan(context.settings())) {
                healing.reload(subscription, "The subscription's columns were widened while it was loading.");
            }
        }
        if (!run.hasContent()) {
            emptyRuns.mergeBefore(run);
        }
        if (!context.settings().spill() && run.hasContent()) {
            run.confirm(now);
            confirmations.expire(subscription, run);
        }
        signals.changed(run);
        return run.view();
    }

    /** Has the run taken over at once, behind its stored packages. */
    void handOver(RunLease lease) {
        heartbeats.giveUp(lease);
    }

    /** Heals a gap that the run has found. Returns whether the run goes on, as a load. */
    @Transactional
    boolean healGap(RunLease lease, String reason) {
        Subscription subscription = subscriptionOf(lease);
        Run run = held(lease);
        if (!healing.heal(subscription, reason)) {
            fail(lease, ProblemCode.NEEDS_REINIT.because(subscription.stopMessage()), true);
            return false;
        }
        return becomeLoad(subscription, run);
    }

    /** Loads again after a change that a person made, as of the columns. Returns whether the run goes on, as that load. */
    @Transactional
    boolean reload(RunLease lease, String reason) {
        Subscription subscription = subscriptionOf(lease);
        if (subscription.settings().onGap() == OnGap.STOP || !healing.reload(subscription, reason)) {
            return healGap(lease, reason);
        }
        return becomeLoad(subscription, held(lease));
    }

    /** Takes up a reload that was asked for while the run was waiting. */
    @Transactional
    boolean takeUpReload(RunLease lease) {
        return becomeLoad(subscriptionOf(lease), held(lease));
    }

    /** @param resumable false if the stored packages cannot be continued, whatever the plan said */
    @Transactional
    void fail(RunLease lease, Problem problem, boolean resumable) {
        Subscription subscription = subscriptionOf(lease);
        Run run = held(lease);
        // The status tells of a stop, and a reinit ends that.
        if (problem.code() != ProblemCode.NEEDS_REINIT) {
            subscription
                    .outcomes()
                    .failed(new LastFailure(run.number(), clock.instant(), problem.code(), problem.detail()));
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

    /** A reader may have seen the stored packages, so only a run that has none can change what it is. */
    private boolean becomeLoad(Subscription subscription, Run run) {
        if (run.packages() > 0) {
            cancellations.cancel(
                    subscription,
                    run,
                    ProblemCode.INTERRUPTED.because(
                            subscription.pendingReload() + " Ask again for the load that takes this run's place."));
            return false;
        }
        RunTypes.assign(subscription, run);
        signals.changed(run);
        return true;
    }

    private Subscription subscriptionOf(RunLease lease) {
        return subscriptions.lockIfPresent(lease.subscription()).orElseThrow(RunLease.Lapsed::new);
    }

    private Run held(RunLease lease) {
        return repository.lock(lease.runId()).filter(run -> run.isHeldBy(lease)).orElseThrow(RunLease.Lapsed::new);
    }
}
