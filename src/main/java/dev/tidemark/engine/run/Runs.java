package dev.tidemark.engine.run;

import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.springframework.data.domain.Limit;
import org.springframework.stereotype.Service;

/** Finds runs, and waits for them. */
@Service
public class Runs {
    private static final Duration POLL = Duration.ofMillis(250);

    /** A run of this instance signals its changes. Hundreds who poll for it would take the processor from it. */
    private static final Duration POLL_OF_OWN_RUN = Duration.ofSeconds(3);

    private final RunRepository repository;
    private final Subscriptions subscriptions;
    private final RunProgress progress;
    private final RunSignals signals;
    private final HeldLeases held;

    Runs(
            RunRepository repository,
            Subscriptions subscriptions,
            RunProgress progress,
            RunSignals signals,
            HeldLeases held) {
        this.repository = repository;
        this.subscriptions = subscriptions;
        this.progress = progress;
        this.signals = signals;
        this.held = held;
    }

    public Optional<RunView> find(SubscriptionId id, long number) {
        return repository.view(id, number);
    }

    public RunView get(SubscriptionId id, long number) {
        return find(id, number).orElseThrow(() -> missing(subscriptions.get(id), number));
    }

    public List<RunView> newestFirst(SubscriptionId id, long before, int limit) {
        return newestFirst(id, before, EnumSet.allOf(RunStatus.class), limit);
    }

    public List<RunView> newestFirst(SubscriptionId id, long before, Set<RunStatus> statuses, int limit) {
        subscriptions.get(id);
        return repository.newestFirst(id, before, statuses, Limit.of(limit)).stream()
                .map(Run::view)
                .toList();
    }

    public Optional<RunView> oldestUnconfirmed(SubscriptionId id) {
        return repository.oldestUnconfirmed(id).map(Run::view);
    }

    public long countUnconfirmed(SubscriptionId id) {
        return repository.countUnconfirmed(id);
    }

    /** The newest complete run that has rows or replaces, and is still stored. */
    public Optional<RunView> newestStored(SubscriptionId id) {
        return repository.newestStored(id).map(Run::view);
    }

    /** The first such run behind {@code number}. Whether one was missed, {@code Subscription.expiredThrough} tells. */
    public Optional<RunView> nextStored(SubscriptionId id, long number) {
        return repository.storedFrom(id, number + 1, Limit.of(1)).stream()
                .findFirst()
                .map(Run::view);
    }

    /** The run once it has ended, or as it is when the time is up. */
    public RunView awaitEnd(RunView run, Duration patience) {
        return await(run, current -> false, patience);
    }

    /** The run once it has ended or meets the condition, or as it is when the time is up. */
    public RunView await(RunView run, Predicate<RunView> condition, Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        RunView current = run;
        CountDownLatch change = null;
        while (current.status().isLive() && !condition.test(current)) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                break;
            }
            if (change != null) {
                pause(change, Math.min(left, pollNanos(run)), current);
            }
            change = signals.nextChange(run.id());
            current = find(run.subscription(), run.number()).orElseThrow(() -> vanished(run));
        }
        return current;
    }

    /** How many packages a live run has, once they are more than {@code known}. Empty if it ends first. */
    public Optional<Integer> awaitPackages(RunView run, int known) {
        while (true) {
            CountDownLatch change = signals.nextChange(run.id());
            Optional<Integer> packages = progress.packagesIfLive(run);
            if (packages.isEmpty() || packages.get() > known) {
                return packages;
            }
            pause(change, pollNanos(run), run);
        }
    }

    private long pollNanos(RunView run) {
        return (held.containsRun(run.id()) ? POLL_OF_OWN_RUN : POLL).toNanos();
    }

    /** A caller who waits has done nothing wrong, unless the subscription is gone too. */
    private Problem vanished(RunView run) {
        Subscription subscription = subscriptions.get(run.subscription());
        if (subscription.status() == Subscription.Status.DROPPING) {
            return missing(subscription, run.number());
        }
        return ProblemCode.INTERRUPTED.because(
                "Run " + run.number() + " is gone, as when the state database is restored. Ask again.");
    }

    private void pause(CountDownLatch change, long nanos, RunView run) {
        try {
            if (change.await(nanos, TimeUnit.NANOSECONDS) || !signals.isClosing()) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw ProblemCode.INTERRUPTED
                .because("This instance is shutting down. Ask again: run " + run.number() + " goes on.")
                .with("run", run.number());
    }

    public static Problem missing(Subscription subscription, long number) {
        return ProblemCode.NOT_FOUND.because("The subscription " + subscription.name() + " has no run " + number
                + (number >= 1 && number <= subscription.expiredThrough() ? " any more. " : ". ")
                + "GET " + subscription.name().path() + "/runs lists them.");
    }
}
