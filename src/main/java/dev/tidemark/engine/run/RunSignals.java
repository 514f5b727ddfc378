package dev.tidemark.engine.run;

import dev.tidemark.problem.Failures;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Tells those who wait on this instance that a run has changed. Changes by other instances are found by polling. */
@Component
public class RunSignals {
    private static final Logger LOG = LoggerFactory.getLogger(RunSignals.class);

    /** Runs share slots, so that nothing needs cleaning up; a needless wake-up costs one query. */
    private static final int SLOTS = 1024;

    private final AtomicReferenceArray<CountDownLatch> slots = new AtomicReferenceArray<>(
            Stream.generate(() -> new CountDownLatch(1)).limit(SLOTS).toArray(CountDownLatch[]::new));
    private final ApplicationEventPublisher events;
    private volatile boolean closing;

    RunSignals(ApplicationEventPublisher events) {
        this.events = events;
    }

    /** Opens at the run's next change. Take it before reading the run, so that no change falls between. */
    CountDownLatch nextChange(long runId) {
        return slots.get(Math.floorMod(runId, SLOTS));
    }

    /** Announces the change once the caller's transaction has committed. */
    public void changed(Run run) {
        afterCommit(() -> {
            wake(run.id());
            if (!run.status().isLive()) {
                announce(run.view());
            }
        });
    }

    /** The same for a run that has only gained a package. */
    public void grew(long runId) {
        afterCommit(() -> wake(runId));
    }

    private void wake(long runId) {
        slots.getAndSet(Math.floorMod(runId, SLOTS), new CountDownLatch(1)).countDown();
    }

    boolean isClosing() {
        return closing;
    }

    @EventListener(ContextClosedEvent.class)
    void close() {
        closing = true;
    }

    public static void afterCommit(Runnable action) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                action.run();
            }
        });
    }

    private void announce(RunView run) {
        RunError error = run.error();
        if (error != null) {
            LOG.warn(
                    "Run {} of {} is {}: {} {}",
                    run.number(),
                    run.subscription(),
                    run.status(),
                    error.code(),
                    error.detail());
        } else if (run.healed() != null) {
            LOG.info(
                    "Run {} has healed {} with a load of {} rows: {}",
                    run.number(),
                    run.subscription(),
                    run.rows(),
                    run.healed());
        } else if (run.rows() > 0 || run.replace()) {
            LOG.info(
                    "Run {} of {} is complete: {}, {} rows, {} deletes",
                    run.number(),
                    run.subscription(),
                    run.type(),
                    run.rows(),
                    run.deletes());
        }
        try {
            events.publishEvent(new RunEnded(run));
        } catch (RuntimeException e) {
            LOG.warn(
                    "A listener failed on run {}: {}",
                    run.number(),
                    Failures.explain(e).detail());
        }
    }
}
