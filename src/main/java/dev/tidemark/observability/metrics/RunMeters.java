package dev.tidemark.observability.metrics;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunEnded;
import dev.tidemark.engine.run.RunError;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.observability.health.SubscriptionHealth;
import dev.tidemark.replication.state.ReplicatedTables;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.Stream;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Counts the runs that end on this instance. Each ends on one only, so the sum over all instances is exact. */
@Component
class RunMeters {
    private final MeterRegistry registry;
    private final ConcurrentMap<SubscriptionId, Meters> meters = new ConcurrentHashMap<>();

    private final ReplicatedTables replicated;

    RunMeters(MeterRegistry registry, ReplicatedTables replicated) {
        this.registry = registry;
        this.replicated = replicated;
    }

    /** The labels under which the runs of all tables of a replication are counted together. */
    static SubscriptionId ofAllTables(String replication) {
        return new SubscriptionId("replication", replication);
    }

    @EventListener
    void count(RunEnded event) {
        SubscriptionId id = replicated
                .ownerOf(event.run().entity())
                .map(RunMeters::ofAllTables)
                .orElse(event.run().subscription());
        meters.computeIfAbsent(id, Meters::new).count(event.run());
    }

    Set<SubscriptionId> counted() {
        return Set.copyOf(meters.keySet());
    }

    /** Prometheus sees an increase only if it has seen the zero before it. */
    void startAtZero(SubscriptionId id) {
        meters.computeIfAbsent(id, Meters::new);
    }

    void forget(SubscriptionId dropped) {
        meters.computeIfPresent(dropped, (id, gone) -> {
            gone.all.forEach(registry::remove);
            return null;
        });
    }

    private final class Meters {
        private final Set<Meter> all = ConcurrentHashMap.newKeySet();
        private final Tags tags;
        private final Counter rows;
        private final Counter deletes;
        private final Counter bytes;
        private final Counter holds;
        private final Counter heals;
        private final Timer duration;

        Meters(SubscriptionId id) {
            tags = Tags.of("entity", id.entity(), "subscriber", id.subscriber());
            rows = counter("tidemark.rows", "Records in complete runs, deletes included");
            deletes = counter("tidemark.deletes", "Deletes in complete runs");
            bytes = counter("tidemark.bytes", "NDJSON bytes in complete runs");
            holds = counter("tidemark.guard.holds", "Complete runs in which an open transaction held the pointer back");
            heals = counter("tidemark.heals", "Complete loads that Tidemark began by itself");
            duration = Timer.builder("tidemark.run.duration")
                    .description("Complete runs, from the start of reading")
                    .tags(tags)
                    .register(registry);
            all.add(duration);
            Stream.of(RunStatus.values()).filter(status -> !status.isLive()).forEach(this::ended);
        }

        void count(RunView run) {
            RunError error = run.error();
            ended(run.status()).increment();
            if (error != null && SubscriptionHealth.isFailure(error)) {
                counter(
                                "tidemark.run.failures",
                                "Failed runs, by error code",
                                "code",
                                error.code().name())
                        .increment();
            }
            if (run.status() == RunStatus.COMPLETE) {
                rows.increment((double) run.rows());
                deletes.increment((double) run.deletes());
                bytes.increment((double) run.bytes());
                heals.increment(run.healed() == null ? 0 : 1);
                holds.increment(run.heldByTransactions() ? 1 : 0);
                if (run.startedAt() != null && run.endedAt() != null) {
                    duration.record(Duration.between(run.startedAt(), run.endedAt()));
                }
            }
        }

        private Counter ended(RunStatus status) {
            return counter("tidemark.runs", "Runs that ended, by status", "status", status.name());
        }

        private Counter counter(String name, String description, String... moreTags) {
            Counter counter = Counter.builder(name)
                    .description(description)
                    .tags(tags)
                    .tags(moreTags)
                    .register(registry);
            all.add(counter);
            return counter;
        }
    }
}
