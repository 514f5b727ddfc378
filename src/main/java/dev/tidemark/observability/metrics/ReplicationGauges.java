package dev.tidemark.observability.metrics;

import dev.tidemark.replication.ReplicationView;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The gauges of the replications. None has a label for the table, of which there may be tens of thousands. */
final class ReplicationGauges {
    private ReplicationGauges() {}

    static List<MetricSnapshot> of(List<ReplicationView> all, Instant now) {
        GaugeSnapshot.Builder status =
                StateGauges.gauge("replication_status", "1 for the present status, 0 for the others");
        GaugeSnapshot.Builder tables = StateGauges.gauge("replication_tables", "Tables, by status");
        GaugeSnapshot.Builder lag = StateGauges.gauge(
                "replication_lag_seconds", "Since the instant of the last complete run, or else the declaration");
        GaugeSnapshot.Builder consistent =
                StateGauges.gauge("replication_consistent", "1 if the tables are delivered as of one instant");
        GaugeSnapshot.Builder unconfirmed =
                StateGauges.gauge("replication_unconfirmed_runs", "Complete runs that wait for an ack");
        for (ReplicationView view : all) {
            Labels labels = Labels.of("replication", view.name());
            for (ReplicationView.ReplicationStatus each : ReplicationView.ReplicationStatus.values()) {
                status.dataPoint(StateGauges.point(labels.add("status", each.name()), view.status() == each ? 1 : 0));
            }
            for (ReplicationView.TableStatus each : ReplicationView.TableStatus.values()) {
                tables.dataPoint(StateGauges.point(
                        labels.add("status", each.name()), view.tableCounts().getOrDefault(each, 0L)));
            }
            lag.dataPoint(StateGauges.point(
                    labels,
                    Objects.requireNonNullElse(
                            view.lagSeconds(),
                            Duration.between(view.createdAt(), now).toSeconds())));
            consistent.dataPoint(StateGauges.point(labels, view.consistent() ? 1 : 0));
            unconfirmed.dataPoint(StateGauges.point(labels, view.unconfirmedRuns()));
        }
        return Stream.of(status, tables, lag, consistent, unconfirmed)
                .<MetricSnapshot>map(GaugeSnapshot.Builder::build)
                .toList();
    }
}
