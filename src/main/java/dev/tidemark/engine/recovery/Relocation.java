package dev.tidemark.engine.recovery;

import dev.tidemark.definition.installation.Installation;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.Cancellations;
import dev.tidemark.engine.run.RunRepository;
import dev.tidemark.engine.run.RunSettings;
import dev.tidemark.problem.ProblemCode;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Notices that the state database is a restored or cloned one. Its positions and run numbers may be old, and its
 * original may still be running. So it takes a new name in sources and targets, skips every run number that can have
 * been given out, and treats each subscription as having a gap.
 */
@Component
class Relocation implements SmartInitializingSingleton, DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(Relocation.class);
    private static final String REASON = "The state database was restored or copied.";

    private final RunRepository repository;
    private final Installation installation;
    private final Subscriptions subscriptions;
    private final Cancellations cancellations;
    private final Healing healing;
    private final RunSettings settings;
    private final TransactionTemplate transaction;
    private final ScheduledExecutorService watch =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("relocation-"));

    Relocation(
            RunRepository repository,
            Installation installation,
            Subscriptions subscriptions,
            Cancellations cancellations,
            Healing healing,
            RunSettings settings,
            TransactionTemplate transaction) {
        this.repository = repository;
        this.installation = installation;
        this.subscriptions = subscriptions;
        this.cancellations = cancellations;
        this.healing = healing;
        this.settings = settings;
        this.transaction = transaction;
    }

    /** Settles before the first request, and looks again and again: a restore may happen under a running instance. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // settleQuietly() lets nothing escape
    public void afterSingletonsInstantiated() {
        settle();
        long millis = settings.heartbeat().toMillis();
        watch.scheduleWithFixedDelay(this::settleQuietly, millis, millis, TimeUnit.MILLISECONDS);
    }

    @Override
    public void destroy() {
        watch.shutdownNow();
    }

    private void settleQuietly() {
        try {
            settle();
        } catch (RuntimeException e) {
            LOG.debug(
                    "Could not tell whether the state database has moved: {}",
                    e.getClass().getName());
        }
    }

    private void settle() {
        if (installation.refresh()) {
            return;
        }
        transaction.executeWithoutResult(status -> {
            if (installation.settle()) {
                LOG.warn("{} This installation takes a new name, and every subscription heals or stops.", REASON);
                subscriptions
                        .names()
                        .forEach(id -> subscriptions.lockIfPresent(id).ifPresent(this::distrust));
            }
        });
        installation.refresh();
    }

    private void distrust(Subscription subscription) {
        repository
                .lockOpen(subscription.name())
                .ifPresent(run -> cancellations.cancel(
                        subscription,
                        run,
                        ProblemCode.INTERRUPTED.because(REASON + " Ask again for the run in its place.")));
        healing.reportGap(subscription, REASON);
    }
}
