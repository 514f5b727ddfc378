package dev.tidemark.observability.metrics;

import dev.tidemark.capture.compare.LastComparison;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.observability.health.SubscriptionHealth;
import dev.tidemark.replication.ReplicationView;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The gauges that one reading of the state database gives. Every instance reports the same. */
final class StateGauges {
    private static final int LONGEST_LABEL = 200;

    private final List<MetricSnapshot> gauges = new ArrayList<>();
    private final List<SubscriptionHealth> subscriptions;

    private StateGauges(List<SubscriptionHealth> subscriptions) {
        this.subscriptions = subscriptions;
    }

    /** Reports only the outage, because a stale gauge would pass for a healthy one. */
    static MetricSnapshots unreadable() {
        return MetricSnapshots.of(stateUp(0));
    }

    static MetricSnapshots of(
            List<SubscriptionHealth> subscriptions,
            List<ReplicationView> replications,
            long spillBytes,
            long quotaBytes,
            Instant oldestEvent,
            Instant now) {
        StateGauges all = new StateGauges(subscriptions);
        all.gauges.add(stateUp(1));
        all.gauges.add(single("spill_bytes", "Stored size of all packages", spillBytes));
        all.gauges.add(single("spill_quota_bytes", "The size at which runs fail", quotaBytes));
        all.gauges.add(single(
                "notification_age_seconds",
                "Age of the oldest event that the webhook has not accepted, or 0",
                Math.max(0, Duration.between(oldestEvent, now).toSeconds())));
        all.gauges.addAll(ReplicationGauges.of(replications, now));
        all.addStatus();
        all.addHealing(now);
        all.addComparison();
        all.add(
                "subscription_last_success_age_seconds",
                "Since the last successful run, or else the registration",
                health -> seconds(health.lag(now)));
        all.add(
                "subscription_last_run_failed",
                "1 from a failed run until a run succeeds",
                health -> flag(health.failure() != null));
        all.add(
                "subscription_guard_held",
                "1 if an open transaction held the pointer back in the last delta",
                health -> flag(health.heldBy() != null));
        all.add(
                "subscription_unconfirmed_runs",
                "Complete runs that wait for an ack",
                health -> health.backlog().runs());
        all.add(
                "subscription_unconfirmed_rows",
                "Records in unconfirmed runs",
                health -> health.backlog().rows());
        all.add(
                "subscription_unconfirmed_bytes",
                "NDJSON bytes in unconfirmed runs",
                health -> health.backlog().bytes());
        all.add(
                "subscription_unconfirmed_age_seconds",
                "Age of the oldest unconfirmed run, or 0",
                health -> seconds(health.backlogAge(now)));
        all.add(
                "source_log_rows",
                "Rows in the change log that the subscription reads",
                health -> health.log() == null ? null : health.log().rows());
        all.add(
                "source_log_bytes",
                "Size of the change log that the subscription reads",
                health -> health.log() == null ? null : health.log().bytes());
        all.add(
                "target_failed",
                "1 while a run cannot be applied to the target",
                health -> health.target() == null ? null : flag(health.targetFailure() != null));
        return new MetricSnapshots(all.gauges);
    }

    private void addStatus() {
        GaugeSnapshot.Builder gauge = gauge("subscription_status", "1 for the present status, 0 for the others");
        for (SubscriptionHealth health : subscriptions) {
            for (Subscription.Status status : Subscription.Status.values()) {
                gauge.dataPoint(point(
                        labels(health).add("status", status.name()),
                        flag(health.subscription().status() == status)));
            }
        }
        gauges.add(gauge.build());
    }

    private void addHealing(Instant now) {
        add(
                "subscription_reload_pending",
                "1 until a load that heals or reloads is complete",
                health -> flag(health.subscription().pendingReload() != null));
        add(
                "subscription_recent_gaps",
                "Gaps that were to be healed in the last 24 hours",
                health -> health.subscription()
                        .healsSince(now.minus(Duration.ofDays(1)))
                        .size());
        GaugeSnapshot.Builder gauge = gauge("subscription_last_heal_timestamp_seconds", "When it last healed, and why");
        for (SubscriptionHealth health : subscriptions) {
            SubscriptionHealth.Heal heal = health.lastHeal();
            if (heal != null) {
                gauge.dataPoint(point(
                        labels(health).add("reason", StringUtils.truncate(heal.reason(), LONGEST_LABEL)),
                        heal.at().getEpochSecond()));
            }
        }
        gauges.add(gauge.build());
    }

    private void addComparison() {
        addOfComparison(
                "timestamp_seconds",
                "When it was last compared with its source",
                last -> last.at().getEpochSecond());
        addOfComparison("upserts", "New and changed rows that the last comparison found", LastComparison::upserts);
        addOfComparison("deletes", "Deletes that the last comparison found", LastComparison::deletes);
    }

    private void addOfComparison(String name, String help, Function<LastComparison, Long> value) {
        add(
                "subscription_last_comparison_" + name,
                help,
                health -> health.lastComparison() == null ? null : value.apply(health.lastComparison()));
    }

    /** @param value null where the gauge does not apply */
    private void add(String name, String help, Function<SubscriptionHealth, @Nullable Number> value) {
        GaugeSnapshot.Builder gauge = gauge(name, help);
        for (SubscriptionHealth health : subscriptions) {
            Optional.ofNullable(value.apply(health))
                    .ifPresent(number -> gauge.dataPoint(point(labels(health), number)));
        }
        gauges.add(gauge.build());
    }

    private static GaugeSnapshot stateUp(int value) {
        return single("state_up", "1 if the state database answered this scrape", value);
    }

    private static GaugeSnapshot single(String name, String help, long value) {
        return gauge(name, help).dataPoint(point(Labels.EMPTY, value)).build();
    }

    static GaugeSnapshot.Builder gauge(String name, String help) {
        return GaugeSnapshot.builder().name("tidemark_" + name).help(help);
    }

    static GaugeDataPointSnapshot point(Labels labels, Number value) {
        return GaugeDataPointSnapshot.builder()
                .labels(labels)
                .value(value.doubleValue())
                .build();
    }

    private static Labels labels(SubscriptionHealth health) {
        return Labels.of(
                "entity", health.id().entity(), "subscriber", health.id().subscriber());
    }

    private static double seconds(Duration duration) {
        return duration.toMillis() / 1000.0;
    }

    private static int flag(boolean set) {
        return set ? 1 : 0;
    }
}
