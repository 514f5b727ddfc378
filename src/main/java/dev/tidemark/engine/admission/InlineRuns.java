package dev.tidemark.engine.admission;

import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.execution.RunExecutor;
import dev.tidemark.engine.run.Cancellations;
import dev.tidemark.engine.run.Heartbeats;
import dev.tidemark.engine.run.Run;
import dev.tidemark.engine.run.RunRepository;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Source;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Executes stored runs on the thread of a caller that coordinates several subscriptions. */
@Service
public class InlineRuns {
    private static final Duration LOOK_AGAIN = Duration.ofMillis(500);

    /** Whoever asks for the runs. */
    public interface Coordinator {
        /** Throws if it may no longer start runs. It is called in the transaction that starts one. */
        void fence();

        /** Stops the read. The run is then taken over, like that of an instance that has gone. */
        Cancellation cancellation();

        /** Whether a run that cannot be planned yet may wait longer. If not, it is cancelled. */
        boolean mayWait();
    }

    private final RunRepository repository;
    private final Subscriptions subscriptions;
    private final Admission admission;
    private final Cancellations cancellations;
    private final Heartbeats heartbeats;
    private final RunExecutor executor;
    private final Runs runs;
    private final TransactionTemplate transaction;

    InlineRuns(
            RunRepository repository,
            Subscriptions subscriptions,
            Admission admission,
            Cancellations cancellations,
            Heartbeats heartbeats,
            RunExecutor executor,
            Runs runs,
            TransactionTemplate transaction) {
        this.repository = repository;
        this.subscriptions = subscriptions;
        this.admission = admission;
        this.cancellations = cancellations;
        this.heartbeats = heartbeats;
        this.executor = executor;
        this.runs = runs;
        this.transaction = transaction;
    }

    /**
     * Gives the complete run, or fails as the run did.
     *
     * @param pinned the instant to read at; null for the present, where a failed run is resumed
     */
    public RunView run(SubscriptionId id, RunRequest request, @Nullable Source pinned, Coordinator coordinator) {
        Run run = transaction.execute(status -> {
            Subscription subscription = subscriptions.lock(id);
            if (pinned != null) {
                cancellations.cancelOpen(subscription, false, "It had failed, and a later instant is read instead.");
            }
            Run next = admission.prepare(subscription, repository.lockOpen(id), request, null);
            next.markScheduled();
            // Last, since the coordinator's other runs wait for it until the commit.
            coordinator.fence();
            return next;
        });
        try {
            executor.runHere(
                    run.lease(),
                    null,
                    pinned,
                    coordinator.cancellation(),
                    pause -> look(runs.get(id, run.number()), pause, coordinator));
        } finally {
            if (coordinator.cancellation().isCancelled()) {
                heartbeats.giveUp(run.lease());
            }
        }
        return await(runs.get(id, run.number()), coordinator).requireNotFailed();
    }

    /** Waits for the end of a run that another thread or instance executes. */
    public RunView await(RunView run, Coordinator coordinator) {
        RunView now = run;
        while (now.status().isLive()) {
            now = look(now, LOOK_AGAIN, coordinator);
        }
        return now;
    }

    private RunView look(RunView run, Duration pause, Coordinator coordinator) {
        coordinator.cancellation().check();
        String obstacle = run.statusReason();
        if (obstacle != null && !coordinator.mayWait()) {
            cancellations.cancel(run.subscription(), run.number());
            throw ProblemCode.PREPARE_TIMEOUT.because(obstacle);
        }
        return runs.awaitEnd(run, pause);
    }
}
