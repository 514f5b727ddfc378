package dev.tidemark.engine.scheduling;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.Position;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.RunEnded;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.problem.Failures;
import dev.tidemark.store.journal.JournalAppended;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/**
 * Starts a run of a continuous subscription as soon as its source has changed. The instance that completed the last run
 * watches for the next change, so replicas need no lease. If it goes, the schedule's own firing gives the watch to another.
 */
@Component
class ContinuousRuns implements DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(ContinuousRuns.class);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);
    private static final int WATCHERS = 8;

    private final Subscriptions subscriptions;
    private final Captures captures;
    private final Dispatcher dispatcher;

    /** A source may hang, so announced changes do not wait for the threads that ask one. */
    private final ScheduledThreadPoolExecutor watchers = threads("watch-", WATCHERS);

    private final ScheduledThreadPoolExecutor starters = threads("continuous-", 2);

    /** The rows of the subscriptions for which the journal has announced a change. */
    private final Set<Long> changed = ConcurrentHashMap.newKeySet();

    ContinuousRuns(Subscriptions subscriptions, Captures captures, Dispatcher dispatcher) {
        this.subscriptions = subscriptions;
        this.captures = captures;
        this.dispatcher = dispatcher;
    }

    /** After a run that found nothing the watch begins slowly, so that changes which a filter hides cause no busy loop. */
    @EventListener
    void runEnded(RunEnded event) {
        RunView run = event.run();
        if (run.status() == RunStatus.COMPLETE) {
            watch(run, run.rows() > 0 || run.replace() ? Dispatcher.SPACING : LONGEST_PAUSE);
        }
    }

    @EventListener
    void journalAppended(JournalAppended event) {
        event.subscriptions().forEach(row -> fireAfter(row, Duration.ZERO, true));
    }

    @Override
    public void destroy() {
        watchers.shutdownNow();
        starters.shutdownNow();
    }

    private void watch(RunView last, Duration pause) {
        later(
                watchers,
                pause,
                () -> subscriptions
                        .find(last.subscription())
                        .filter(subscription -> subscription.awaitsChanges() && !hasRunSince(subscription, last))
                        .ifPresent(subscription -> {
                            if (hasChanges(subscription)) {
                                dispatcher.fireEarly(subscription.name()).ifPresent(wait -> watch(last, wait));
                            } else {
                                watch(
                                        last,
                                        pause.compareTo(LONGEST_PAUSE) < 0 ? pause.plus(pause.dividedBy(4)) : pause);
                            }
                        }));
    }

    /** The database rounds a time to microseconds. */
    private static boolean hasRunSince(Subscription subscription, RunView run) {
        Instant newest = subscription.outcomes().lastSuccessAt();
        return newest == null
                || newest.isAfter(Objects.requireNonNull(run.endedAt()).plusMillis(1));
    }

    private boolean hasChanges(Subscription subscription) {
        Position position = subscription.positions().current();
        if (position == null || subscription.isReloadDue()) {
            return true;
        }
        CapturedSubscription captured = subscriptions.captured(subscription);
        return captures.of(captured.entity()).hasChanges(captured, position);
    }

    /** @param linger whether a subscription that takes no run now is looked at once more, with all changes until then */
    private void fireAfter(long row, Duration pause, boolean linger) {
        if (changed.add(row)) {
            later(starters, pause, () -> {
                changed.remove(row);
                // The watch may have started a run for the same change meanwhile.
                Optional<Subscription> awaiting = subscriptions
                        .find(row)
                        .filter(Subscription::awaitsChanges)
                        .filter(this::hasChanges);
                if (awaiting.isPresent()) {
                    dispatcher.fireEarly(awaiting.get().name()).ifPresent(wait -> fireAfter(row, wait, false));
                } else if (linger) {
                    fireAfter(row, LONGEST_PAUSE, false);
                }
            });
        }
    }

    /** Work that fails is given up: the schedule's own firing starts a run, which reports the cause. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private static void later(ScheduledThreadPoolExecutor threads, Duration pause, Runnable work) {
        Runnable quietly = () -> {
            try {
                work.run();
            } catch (RuntimeException e) {
                LOG.debug(
                        "A continuous subscription waits for its next firing: {}",
                        Failures.explain(e).detail());
            }
        };
        threads.schedule(quietly, Math.min(pause.toNanos(), LONGEST_PAUSE.toNanos()), TimeUnit.NANOSECONDS);
    }

    private static ScheduledThreadPoolExecutor threads(String name, int count) {
        return new ScheduledThreadPoolExecutor(
                count, new CustomizableThreadFactory(name), new ThreadPoolExecutor.DiscardPolicy());
    }
}
