package dev.tidemark.engine.admission;

import dev.tidemark.capture.RunType;
import dev.tidemark.definition.installation.Installation;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.execution.RunExecutor;
import dev.tidemark.engine.run.Cancellations;
import dev.tidemark.engine.run.Heartbeats;
import dev.tidemark.engine.run.Run;
import dev.tidemark.engine.run.RunNumbers;
import dev.tidemark.engine.run.RunRepository;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.engine.run.RunSettings;
import dev.tidemark.engine.run.RunSignals;
import dev.tidemark.engine.run.RunTypes;
import dev.tidemark.problem.ProblemCode;
import java.time.Clock;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Decides, under a subscription's lock, which run answers a request: the open one, or a new one. */
@Component
public class Admission {
    private final Installation installation;
    private final RunRepository repository;
    private final RunNumbers numbers;
    private final IdempotencyKeys keys;
    private final Heartbeats heartbeats;
    private final Cancellations cancellations;
    private final RunExecutor executor;
    private final RunSettings limits;
    private final Clock clock;

    Admission(
            Installation installation,
            RunRepository repository,
            RunNumbers numbers,
            IdempotencyKeys keys,
            Heartbeats heartbeats,
            Cancellations cancellations,
            RunExecutor executor,
            RunSettings limits,
            Clock clock) {
        this.installation = installation;
        this.repository = repository;
        this.numbers = numbers;
        this.keys = keys;
        this.heartbeats = heartbeats;
        this.cancellations = cancellations;
        this.executor = executor;
        this.limits = limits;
        this.clock = clock;
    }

    /** Resumes the failed run or starts a new one; a live run is in the way. */
    public Run admit(Subscription subscription, Optional<Run> open, RunRequest request, @Nullable Instant waitUntil) {
        return dispatch(subscription, prepare(subscription, open, request, waitUntil));
    }

    /** The same for a caller that executes the run itself. */
    Run prepare(Subscription subscription, Optional<Run> open, RunRequest request, @Nullable Instant waitUntil) {
        if (open.isEmpty()) {
            return create(subscription, request, waitUntil);
        }
        Run run = open.get();
        if (run.status().isLive()) {
            throw Cancellations.inTheWay(run);
        }
        if (subscription.isReloadDue()) {
            cancellations.cancel(subscription, run, "It had failed, and a load replaced it.");
            return create(subscription, request, waitUntil);
        }
        boolean sameRows = request.selectsSameRows(run.request());
        if (!sameRows && (run.packages() == 0 || !run.canResume())) {
            cancellations.cancel(subscription, run, "It had failed, and another request replaced it.");
            return create(subscription, request, waitUntil);
        }
        if (!sameRows && !request.selectsSameRows(RunRequest.DELTA)) {
            throw ProblemCode.RUN_FAILED
                    .because("Run " + run.number() + " has failed halfway. Resume it with an empty body, or POST "
                            + run.view().path() + "/cancel.")
                    .with("run", run.number());
        }
        subscription.requireRunnable();
        run.waitForChangesUntil(waitUntil);
        return resume(subscription, run);
    }

    /** Goes on with a run that has failed or lost its instance; one that cannot go on is replaced. */
    public Run revive(Subscription subscription, Run run) {
        // The original of a restored state database may have ended this run with other rows.
        installation.requireSettled();
        return dispatch(subscription, resume(subscription, run));
    }

    private Run resume(Subscription subscription, Run run) {
        executor.requireRoom();
        if (!run.canResume()) {
            cancellations.cancel(
                    subscription,
                    run,
                    ProblemCode.INTERRUPTED.because(
                            "The run was cut off, and cannot go on from its last package. Ask again for the new run in its place."));
            Run replacement = insert(subscription, run.request(), null);
            keys.passOn(run.id(), replacement.id());
            return replacement;
        }
        run.resume();
        heartbeats.beatLocked(run.id());
        return run;
    }

    private Run create(Subscription subscription, RunRequest request, @Nullable Instant waitUntil) {
        subscription.requireRunnable();
        executor.requireRoom();
        if (repository.countUnconfirmed(subscription.name()) >= limits.maxUnconfirmed()) {
            throw ProblemCode.BACKLOG_FULL.because("The subscription has " + limits.maxUnconfirmed()
                    + " unconfirmed runs. Read and confirm them, or raise tidemark.runs.max-unconfirmed.");
        }
        return insert(subscription, request, waitUntil);
    }

    private Run insert(Subscription subscription, RunRequest request, @Nullable Instant waitUntil) {
        SubscriptionId id = subscription.name();
        RunType asked = Objects.requireNonNull(request.type());
        Run run = new Run(id, numbers.next(id), asked, request, waitUntil, clock.instant());
        RunTypes.assign(subscription, run);
        repository.save(run);
        return run;
    }

    /** A run without a spill is read by the request that asked for it. */
    private Run dispatch(Subscription subscription, Run run) {
        if (subscription.settings().spill()) {
            RunSignals.afterCommit(() -> executor.submit(run.lease()));
        }
        return run;
    }
}
