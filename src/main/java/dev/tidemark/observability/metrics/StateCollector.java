package dev.tidemark.observability.metrics;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.observability.health.HealthQueries;
import dev.tidemark.observability.health.SubscriptionHealth;
import dev.tidemark.observability.notification.Outbox;
import dev.tidemark.problem.Failures;
import dev.tidemark.replication.ReplicationView;
import dev.tidemark.replication.ReplicationViews;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.store.spill.Spill;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.stereotype.Component;

/** Reads the state database when Prometheus scrapes, and at no other time. Scrapes that overlap share one reading. */
@Component
class StateCollector implements MultiCollector {
    private static final Logger LOG = LoggerFactory.getLogger(StateCollector.class);

    /** This is below Prometheus's timeout of 10 s, so that an outage is reported and does not fail the scrape. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final LogGauges logGauges;
    private final SimpleAsyncTaskExecutor reader = new SimpleAsyncTaskExecutor("metrics-");
    private final HealthQueries healthQueries;
    private final ReplicationViews replications;
    private final ReplicatedTables replicated;
    private final Spill spill;
    private final Outbox outbox;
    private final RunMeters runMeters;
    private final Clock clock;
    private CompletableFuture<MetricSnapshots> reading = CompletableFuture.completedFuture(StateGauges.unreadable());

    StateCollector(
            LogGauges logGauges,
            HealthQueries healthQueries,
            ReplicationViews replications,
            ReplicatedTables replicated,
            Spill spill,
            Outbox outbox,
            RunMeters runMeters,
            Clock clock,
            ObjectProvider<PrometheusRegistry> prometheus) {
        this.logGauges = logGauges;
        this.healthQueries = healthQueries;
        this.replications = replications;
        this.replicated = replicated;
        this.spill = spill;
        this.outbox = outbox;
        this.runMeters = runMeters;
        this.clock = clock;
        reader.setDaemon(true);
        prometheus.ifAvailable(registry -> registry.register(this));
    }

    @Override
    public MetricSnapshots collect() {
        return currentReading()
                .copy()
                .completeOnTimeout(StateGauges.unreadable(), PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private synchronized CompletableFuture<MetricSnapshots> currentReading() {
        if (reading.isDone()) {
            reading = CompletableFuture.supplyAsync(this::read, reader).exceptionally(failure -> {
                LOG.warn(
                        "The gauges cannot be read: {}",
                        Failures.explain(failure).detail());
                return StateGauges.unreadable();
            });
        }
        return reading;
    }

    private MetricSnapshots read() {
        // The names are taken first, so that a subscription that is registered meanwhile does not look dropped.
        Set<SubscriptionId> dropped = new HashSet<>(runMeters.counted());
        Set<String> owned = replicated.ownedEntities();
        List<SubscriptionHealth> all = healthQueries.all().stream()
                .filter(health -> !owned.contains(health.id().entity()))
                .toList();
        List<ReplicationView> declared =
                replications.following("", name -> true).toList();
        declared.forEach(replication -> {
            SubscriptionId id = RunMeters.ofAllTables(replication.name());
            dropped.remove(id);
            runMeters.startAtZero(id);
        });
        for (SubscriptionHealth health : all) {
            dropped.remove(health.id());
            runMeters.startAtZero(health.id());
        }
        dropped.forEach(runMeters::forget);
        Instant now = clock.instant();
        return logGauges.addedTo(StateGauges.of(
                all,
                declared,
                spill.storedBytes(),
                spill.quotaBytes(),
                outbox.oldest().orElse(now),
                now));
    }
}
