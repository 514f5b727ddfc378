package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.log.VersionWriter;
import dev.tidemark.capture.log.postgres.server.PublishedTable;
import dev.tidemark.capture.log.postgres.stream.FeedSpec;
import dev.tidemark.capture.postgres.SilentChanges;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.store.journal.Chunks;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.JournalEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Delivers every version of a table's rows, from the journal and in batches. */
final class VersionReader {
    private static final int BATCH_BYTES = 1 << 20;

    /**
     * A table that was emptied again has traces: TRUNCATE gives it another file than its first, and a vacuum counts its
     * rows, of which it had -1 until then. The statistics come late, but outlast a vacuum that was cancelled.
     */
    private static final String MAY_BE_WRITTEN = """
        SELECT FROM pg_class WHERE oid = ANY (%s::oid[]) AND relkind = 'r'
        AND (pg_relation_size(oid) > 0 OR pg_relation_filenode(oid) <> oid OR reltuples >= 0 OR pg_stat_get_tuples_inserted(oid) > 0)""";

    private final LogContext context;
    private final PostgresSnapshot snapshot;
    private final Feed feed;
    private final PostgresLogPosition from;
    private final PostgresLogPosition to;
    private final PublishedTable table;
    private final Optional<String> silentChange;
    private final VersionQuery query;
    private final RunWriter writer;
    private final List<String> selectedNow;
    private final List<String> delivered;
    private final VersionWriter versions;
    private final List<VersionWriter.Image> batch = new ArrayList<>();
    private final JsonBuffer json = new JsonBuffer(1024);

    VersionReader(
            LogContext context,
            PostgresSnapshot snapshot,
            Feed feed,
            PostgresLogPosition from,
            PostgresLogPosition to,
            RunWriter writer) {
        this.context = context;
        this.snapshot = snapshot;
        this.feed = feed;
        this.from = from;
        this.to = to;
        this.writer = writer;
        CapturedSubscription subscription = context.subscription();
        table = to.source().tables().get(0);
        silentChange = context.silentChange(from.source().tables().get(0), table);
        query = snapshot.call(connection -> new VersionQuery(
                connection, subscription, snapshot.alias("t"), FeedSpec.of(feed), table, silentChange.isPresent()));
        selectedNow = subscription.columnsOf(snapshot);
        delivered = Column.names(query.selected()).stream().filter(query::has).toList();
        versions = new VersionWriter(writer, delivered, subscription.entity().key(), delivered.size() + 1);
    }

    /** Returns how far it got. A load loses the versions before it, so those that can be told are delivered first. */
    PostgresLogPosition read() {
        requireUnwritten(table.newSince(from.source().tables().get(0)));
        PostgresLogPosition end = end();
        long entries = context.chunks()
                .between(feed.id(), from.horizon(), end.horizon())
                .entries();

        if (end.reload() != null && (entries == 0 || hasLostColumns())) {
            throw Reloads.because(end.reload());
        }
        writer.begin(
                query.selected().stream()
                        .filter(column -> query.has(column.name()))
                        .toList(),
                entries);
        try {
            deliverUpTo(end);
        } catch (Problem problem) {
            // The journal stays as it is, so a value that its type no longer takes would fail every run.
            if (problem.code() == ProblemCode.SOURCE_ERROR
                    || (problem.code() == ProblemCode.INVALID_DEFINITION && end.reload() != null)) {
                throw LogContext.gap(
                        "The source can no longer make rows of the journal's versions. " + problem.detail());
            }
            throw problem;
        }
        return end;
    }

    private void deliverUpTo(PostgresLogPosition end) {
        context.chunks().read(feed, from.horizon(), end.horizon(), entry -> {
            if (!from.snapshot().sees(entry.commit().transaction())) {
                add(entry);
            }
            if (json.size() >= BATCH_BYTES) {
                deliver();
            }
        });
        deliver();
    }

    /** Whether a column that the reader has had, or that a filter needs, can no longer be computed. */
    private boolean hasLostColumns() {
        return lacking().anyMatch(from.source().tables().get(0).columns()::containsKey);
    }

    private Stream<String> lacking() {
        return Stream.of(
                        selectedNow,
                        Column.names(query.selected()),
                        new SilentChanges(context.subscription()).needed(table.name()))
                .flatMap(Collection::stream)
                .filter(column -> !query.has(column));
    }

    private PostgresLogPosition end() {
        Optional<String> reason = silentChange.or(() -> query.formerColumn()
                .map(column -> "The column '" + column + "' was dropped, renamed or given another type."));
        Chunks.Span span = context.chunks().between(feed.id(), from.horizon(), to.horizon());
        if (span.gap() != null) {
            return to.endingAt(span.firstGap(), reason.orElse(span.gap()));
        }
        return reason.or(() -> lacking()
                        .findFirst()
                        .map(column -> "The column '" + column + "' is new, so the journal lacks its versions."))
                .map(why -> to.endingAt(to.horizon().end(), why))
                .orElse(to);
    }

    /** What was written to a partition before it was published is not in the log. */
    private void requireUnwritten(List<Long> newMembers) {
        if (!newMembers.isEmpty()
                && snapshot.call(connection ->
                        Statements.exists(connection, MAY_BE_WRITTEN.formatted(Statements.numbers(newMembers))))) {
            throw Reloads.because(
                    "A new partition or child of " + table.name() + " may have been written before it was published.");
        }
    }

    private void add(JournalEntry entry) {
        json.put(batch.isEmpty() ? '[' : ',');
        batch.add(versions.next(entry));
        json.put('[');
        json.putLong(entry.commit().micros());
        for (byte[] value : entry.values()) {
            json.put(',');
            if (value == null) {
                json.putNull();
            } else {
                json.putString(value, 0, value.length);
            }
        }
        json.put(']');
    }

    private void deliver() {
        if (batch.isEmpty()) {
            return;
        }
        json.put(']');
        ChangedKeys.set(snapshot, VersionQuery.BATCH, json);
        try (RowCursor rows = snapshot.copy(query.select(delivered), query.columns(delivered))) {
            for (int i = 0; rows.next(); i++) {
                versions.write(batch.get(i), rows, "true".equals(rows.text(delivered.size())));
            }
        }
        batch.clear();
    }
}
