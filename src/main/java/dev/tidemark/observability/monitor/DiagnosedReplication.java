package dev.tidemark.observability.monitor;

import dev.tidemark.engine.run.RunError;
import dev.tidemark.replication.ReplicationView;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A replication's line on the front page, and the tables that it opens into. */
record DiagnosedReplication(ReplicationView view, List<ReplicationView.TableState> tables) {
    private static final int MAX_TABLES = 300;

    static DiagnosedReplication of(ReplicationView view) {
        return new DiagnosedReplication(view, Objects.requireNonNull(view.tables()));
    }

    public Finding.Severity severity() {
        return switch (view.status()) {
            case FAILED, DEGRADED -> Finding.Severity.BROKEN;
            case DROPPING -> Finding.Severity.WARNING;
            case PAUSED, LOADING -> Finding.Severity.NOTE;
            case ACTIVE -> view.asOf() == null ? Finding.Severity.NOTE : Finding.Severity.FINE;
        };
    }

    /** Those that fail come first, and then those that are being read. */
    public List<ReplicationView.TableState> listed() {
        return tables.stream()
                .sorted(Comparator.comparing((ReplicationView.TableState table) -> table.error() == null)
                        .thenComparing(table -> table.status() != ReplicationView.TableStatus.DROPPED)
                        .thenComparing(table -> table.progress() == null))
                .limit(MAX_TABLES)
                .toList();
    }

    public long failing() {
        return tables.stream().filter(table -> table.error() != null).count();
    }

    public long loading() {
        return view.tableCounts().getOrDefault(ReplicationView.TableStatus.LOADING, 0L);
    }

    /** The table whose load will end last, of those that are being read. */
    public ReplicationView.@Nullable TableState slowest(Instant now) {
        return tables.stream()
                .filter(table -> table.progress() != null)
                .max(Comparator.comparing(table -> timeLeft(table, now), Comparator.nullsFirst(Duration::compareTo)))
                .orElse(null);
    }

    /** Assumes the speed so far. It is null before the first row, and for a table that has outgrown its estimate. */
    public @Nullable Duration timeLeft(ReplicationView.TableState table, Instant now) {
        ReplicationView.LoadProgress load = table.progress();
        if (load == null
                || load.startedAt() == null
                || load.estimatedRows() == null
                || load.rows() == 0
                || load.rows() > load.estimatedRows()) {
            return null;
        }
        return Duration.between(load.startedAt(), now)
                .abs()
                .multipliedBy(load.estimatedRows() - load.rows())
                .dividedBy(load.rows());
    }

    /** Whether every word is part of the name, the status, a table or an error. */
    boolean matches(String words) {
        return Overview.matches(
                words,
                Stream.concat(
                        Stream.of(view.name(), view.status().name(), detail(view.error())),
                        tables.stream().map(table -> table.table() + " " + detail(table.error()))));
    }

    private static String detail(@Nullable RunError error) {
        return error == null ? "" : error.detail();
    }
}
