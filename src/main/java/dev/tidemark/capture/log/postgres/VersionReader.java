package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.log.VersionWriter;
import dev.tidemark.capture.log.postgres.server.PublishedTable;
import dev.tidemark.capture.log.postgres.stream.FeedSpec;
import dev.tidemark.capture.postgres.SilentChanges;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.store.journal.Chunks;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.JournalEntry;
import java.util.ArrayList;
import java.util.List;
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
    private final PostgresLogPosition to;
    private final PublishedTable table;
    private final VersionQuery query;
    private final RunWriter writer;
    private final List<String> delivered;
    private final VersionWriter versions;
    private final List<VersionWriter.Image> batch = new ArrayList<>();
    private final JsonBuffer json = new JsonBuffer(1024);

    VersionReader(LogContext context, PostgresSnapshot snapshot, Feed feed, PostgresLogPosition to, RunWriter writer) {
        this.context = context;
        this.snapshot = snapshot;
        this.feed = feed;
        this.to = to;
        this.writer = writer;
        CapturedSubscription subscription = context.subscription();
        table = to.source().tables().get(0);
        query = snapshot.call(connection ->
                new VersionQuery(connection, subscription, snapshot.alias("t"), FeedSpec.of(feed), table));
        delivered = subscription.columnsOf(snapshot).stream().filter(query::has).toList();
        versions = new VersionWriter(writer, delivered, subscription.entity().key(), delivered.size() + 1);
    }

    /** Returns how far it got. A load loses the versions before it, so those that can be told are delivered first. */
    PostgresLogPosition read(PostgresLogPosition from) {
        requireUnwritten(table.newSince(from.source().tables().get(0)));
        PostgresLogPosition end = end(from);
        long entries = context.chunks()
                .between(feed.id(), from.horizon(), end.horizon())
                .entries();

        if (end.reload() != null && (entries == 0 || hasLostColumns(from))) {
            throw Reloads.because(end.reload());
        }
        writer.begin(snapshot.alias("t").columns(delivered), entries);
        context.chunks().read(feed, from.horizon(), end.horizon(), entry -> {
            if (!from.snapshot().sees(entry.commit().transaction())) {
                add(entry);
            }
            if (json.size() >= BATCH_BYTES) {
                deliver();
            }
        });
        deliver();
        return end;
    }

    /** Whether a column that the reader has had, or that a filter needs, can no longer be computed. */
    private boolean hasLostColumns(PostgresLogPosition from) {
        return lacking().anyMatch(from.source().tables().get(0).columns()::containsKey);
    }

    private Stream<String> lacking() {
        return Stream.concat(
                        context.subscription().columnsOf(snapshot.relation()).stream(),
                        new SilentChanges(context.subscription()).needed(table.name()).stream())
                .filter(column -> !query.has(column));
    }

    private PostgresLogPosition end(PostgresLogPosition from) {
        Chunks.Span span = context.chunks().between(feed.id(), from.horizon(), to.horizon());
        if (span.gap() != null) {
            return to.endingAt(span.firstGap(), span.gap());
        }
        return lacking()
                .findFirst()
                .map(column -> to.endingAt(
                        to.horizon().end(), "The column '" + column + "' is new, so the journal lacks its versions."))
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
