package dev.tidemark.engine.scheduling;

import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.admission.Admission;
import dev.tidemark.engine.run.Cancellations;
import dev.tidemark.engine.run.Heartbeats;
import dev.tidemark.engine.run.HeldLeases;
import dev.tidemark.engine.run.Run;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.engine.run.RunRepository;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.engine.run.RunSettings;
import dev.tidemark.problem.ProblemCode;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Starts the runs that no request asks for: those of schedules, and those whose instance has gone. */
@Service
public class Dispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    /** The least time between two continuous runs, in which changes gather. */
    static final Duration SPACING = Duration.ofMillis(100);

    private final RunRepository repository;
    private final Subscriptions subscriptions;
    private final Admission admission;
    private final Cancellations cancellations;
    private final Heartbeats heartbeats;
    private final HeldLeases held;
    private final RunSettings limits;
    private final TransactionTemplate transaction;
    private final Clock clock;

    Dispatcher(
            RunRepository repository,
            Subscriptions subscriptions,
            Admission admission,
            Cancellations cancellations,
            Heartbeats heartbeats,
            HeldLeases held,
            RunSettings limits,
            TransactionTemplate transaction,
            Clock clock) {
        this.repository = repository;
        this.subscriptions = subscriptions;
        this.admission = admission;
        this.cancellations = cancellations;
        this.heartbeats = heartbeats;
        this.held = held;
        this.limits = limits;
        this.transaction = transaction;
        this.clock = clock;
    }

    void fireSchedules() {
        Chores.forEach(
                "start the scheduled run of",
                subscriptions.due(clock.instant()),
                Subscription::name,
                due -> transaction.executeWithoutResult(
                        status -> subscriptions.lockIfPresent(due.name()).ifPresent(this::fire)));
    }

    public void takeOverOrphans() {
        List<RunLease> orphans = heartbeats.stale().stream()
                .filter(lease -> !held.contains(lease))
                .toList();
        if (!orphans.isEmpty()) {
            heartbeats.endSilentSessions();
        }
        Chores.forEach("take over the run of", orphans, RunLease::subscription, this::takeOverUnlessLocked);
    }

    /**
     * Fires a continuous schedule because the source has changed. Each run that its reader has yet to confirm widens the
     * spacing, so a reader that is slow or away gets fewer and larger runs.
     *
     * @return how long to wait before asking again; empty if a run has started, or is the schedule's own business
     */
    Optional<Duration> fireEarly(SubscriptionId id) {
        return transaction.execute(status -> subscriptions
                .lockIfPresent(id)
                .filter(Subscription::awaitsChanges)
                .flatMap(subscription -> {
                    Instant now = clock.instant();
                    Optional<Run> open =
                            repository.lockOpen(id).filter(run -> run.status().isLive());
                    Duration wait = open.isPresent()
                            ? SPACING.plus(
                                    since(open.get().view().createdAt(), now).dividedBy(4))
                            : SPACING.multipliedBy(Math.max(1, repository.countUnconfirmed(id)))
                                    .minus(since(
                                            Objects.requireNonNullElse(
                                                    subscription.outcomes().lastSuccessAt(), Instant.EPOCH),
                                            now));
                    if (wait.compareTo(Duration.ZERO) > 0) {
                        return Optional.of(wait);
                    }
                    subscription.wake(now);
                    fire(subscription);
                    return Optional.empty();
                }));
    }

    /** Another instance's clock may be ahead. */
    private static Duration since(Instant then, Instant now) {
        return then.isAfter(now) ? Duration.ZERO : Duration.between(then, now);
    }

    /** The firing and its run commit together, so it happens once. One that this instance has no room for stays due. */
    private void fire(Subscription subscription) {
        if (!subscription.fire(clock.instant()) || subscription.status() != Subscription.Status.ACTIVE) {
            return;
        }
        Optional<Run> open = repository.lockOpen(subscription.name());
        if (repository.countUnconfirmed(subscription.name()) >= limits.maxUnconfirmed()) {
            LOG.warn("Skipped the scheduled run of {}: its backlog of unconfirmed runs is full", subscription.name());
        } else if (open.isEmpty() || !open.get().status().isLive()) {
            admission.admit(subscription, open, RunRequest.DELTA, null).markScheduled();
        }
    }

    /** One that is still locked waits for the next round, so that it delays no other. */
    private void takeOverUnlessLocked(RunLease orphan) {
        try {
            transaction.executeWithoutResult(status -> {
                heartbeats.limitLockWaits();
                subscriptions
                        .lockIfPresent(orphan.subscription())
                        .ifPresent(subscription -> takeOver(subscription, orphan));
            });
        } catch (PessimisticLockingFailureException e) {
            LOG.info("Run {} of {} has no heartbeat, but is still locked", orphan.number(), orphan.subscription());
        }
    }

    private void takeOver(Subscription subscription, RunLease orphan) {
        Run run = repository
                .lock(orphan.runId())
                .filter(found -> found.isHeldBy(orphan))
                .orElse(null);
        if (run == null || !heartbeats.isStale(run.id())) {
            return;
        }
        LOG.info("Taking over run {} of {} behind package {}", run.number(), subscription.name(), run.packages());
        if (subscription.settings().spill()) {
            admission.revive(subscription, run);
        } else {
            cancellations.cancel(
                    subscription,
                    run,
                    ProblemCode.INTERRUPTED.because(
                            "The instance that was streaming the run has gone. The pointer has not moved; ask again."));
        }
    }
}
