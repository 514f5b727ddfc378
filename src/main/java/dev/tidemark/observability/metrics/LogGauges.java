package dev.tidemark.observability.metrics;

import dev.tidemark.store.journal.JournalSettings;
import dev.tidemark.store.journal.JournalStatus;
import dev.tidemark.store.journal.Journals;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** How far each connection's log reader is behind. The state database tells, so every instance reports the same. */
@Component
class LogGauges {
    private final Journals journals;
    private final JournalSettings settings;

    LogGauges(Journals journals, JournalSettings settings) {
        this.journals = journals;
        this.settings = settings;
    }

    MetricSnapshots addedTo(MetricSnapshots others) {
        List<JournalStatus> all = journals.all();
        List<MetricSnapshot> gauges = new ArrayList<>(others.stream().toList());
        gauges.add(gauge(
                all,
                "lag_bytes",
                "Log that the reader had not read when it last looked",
                status -> Objects.requireNonNullElse(status.lagBytes(), 0L)));
        gauges.add(gauge(
                all,
                "lag_seconds",
                "Age of the newest moment of the source that the journal has whole",
                status -> status.lag().toMillis() / 1000.0));
        gauges.add(gauge(
                all, "reader_failed", "1 while the log cannot be read", status -> status.error() == null ? 0 : 1));
        gauges.add(gauge(
                all, "journal_bytes", "Stored size of the journal", status -> journals.storedBytes(status.name())));
        gauges.add(gauge(
                all,
                "journal_quota_bytes",
                "The size at which the slowest subscriber must heal",
                status -> settings.quota().toBytes()));
        return new MetricSnapshots(gauges);
    }

    private static GaugeSnapshot gauge(
            List<JournalStatus> all, String name, String help, Function<JournalStatus, Number> value) {
        GaugeSnapshot.Builder gauge =
                GaugeSnapshot.builder().name("tidemark_log_" + name).help(help);
        all.forEach(status -> gauge.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                .labels(Labels.of("connection", status.connection()))
                .value(value.apply(status).doubleValue())
                .build()));
        return gauge.build();
    }
}
