package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.log.VersionWriter;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Mask;
import dev.tidemark.rows.Row;
import dev.tidemark.source.mysql.MysqlSnapshot;
import dev.tidemark.store.journal.Chunks;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.Horizon;
import dev.tidemark.store.journal.JournalEntry;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Delivers every version of a table's rows from the journal, which has each value in its final spelling. */
final class BinlogVersions {
    private static final int BATCH_ROWS = 500;
    private static final int BATCH_BYTES = 1 << 20;

    private final BinlogContext context;
    private final CapturedSubscription subscription;
    private final MysqlSnapshot snapshot;
    private final Feed feed;
    private final VersionSpec spec;
    private final RunWriter writer;
    private final List<String> delivered;
    private final VersionWriter versions;
    private final JournalRow row;
    private final List<JournalEntry> batch = new ArrayList<>();
    private long bytes;

    BinlogVersions(BinlogContext context, MysqlSnapshot snapshot, Feed feed, RunWriter writer) {
        this.context = context;
        this.subscription = context.subscription();
        this.snapshot = snapshot;
        this.feed = feed;
        this.spec = Objects.requireNonNull(LoggedTable.Spec.of(feed).versions());
        this.writer = writer;
        delivered = subscription.columnsOf(snapshot).stream()
                .filter(name -> spec.names().contains(name) || spec.masks().get(name) == Mask.NULL)
                .toList();
        versions = new VersionWriter(writer, delivered, subscription.entity().key(), delivered.size());
        row = new JournalRow(snapshot.alias("t").columns(delivered), spec);
    }

    /**
     * Returns how far it got. A load loses the versions before it, so those that can be told are delivered first.
     *
     * @param whole the journal has every transaction before this place
     */
    BinlogPosition read(BinlogPosition from, BinlogPosition to, long whole) {
        Horizon start = Horizon.before(from.seen());
        Chunks.Span span = context.chunks().between(feed.id(), start, Horizon.before(whole));
        BinlogPosition end =
                span.gap() == null || span.firstGap() > to.seen() ? to : to.endingAt(span.firstGap(), span.gap());
        long entries = context.chunks()
                .between(feed.id(), start, Horizon.before(end.seen()))
                .entries();
        if (span.gap() != null && (entries == 0 || !hasItsColumnsStill())) {
            throw Reloads.because(span.gap());
        }
        if (span.gap() == null) {
            context.requireSameTable(snapshot, feed);
        }
        if (!spec.masks().equals(subscription.masks())
                || !spec.names().containsAll(VersionSpec.judged(subscription))
                || (span.gap() == null && !delivered.equals(subscription.columnsOf(snapshot.relation())))) {
            throw Reloads.because("The subscription has other columns, filters or masks than the journal records.");
        }
        writer.begin(snapshot.alias("t").columns(delivered), null);
        context.chunks().read(feed, start, Horizon.before(end.seen()), this::add);
        deliver();
        return end;
    }

    /** Where a column has moved, DDL that was kept out of the log may have done that before the gap. */
    private boolean hasItsColumnsStill() {
        return snapshot.call(connection ->
                        LoggedTable.columns(connection, snapshot.table().orElseThrow()))
                .containsAll(spec.columns());
    }

    private void add(JournalEntry entry) {
        batch.add(entry);
        for (byte[] value : entry.values()) {
            bytes += value == null ? 0 : value.length;
        }
        if (batch.size() == BATCH_ROWS || bytes >= BATCH_BYTES) {
            deliver();
        }
    }

    private void deliver() {
        if (batch.isEmpty()) {
            return;
        }
        writer.cancellation().check();
        BitSet wanted = new VersionFilter(snapshot, subscription, spec).wanted(batch);
        for (int number = 0; number < batch.size(); number++) {
            row.moveTo(batch.get(number));
            versions.write(versions.next(batch.get(number)), row, wanted.get(number));
        }
        batch.clear();
        bytes = 0;
    }

    /** An entry's delivered columns, and behind them the time of its commit. */
    private static final class JournalRow implements Row {
        /** Where an entry has each column; -1 for one that is masked with NULL. */
        private final int[] places;

        private final boolean[] quoted;
        private byte[] @Nullable [] values = {};
        private long micros = -1;
        private byte[] committedAt = {};

        JournalRow(List<Column> columns, VersionSpec spec) {
            places = Column.names(columns).stream()
                    .mapToInt(spec.names()::indexOf)
                    .toArray();
            quoted = new boolean[places.length];
            for (int i = 0; i < places.length; i++) {
                ColumnType type = columns.get(i).type();
                quoted[i] = spec.masks().containsKey(columns.get(i).name())
                        || !(type.isNumber() || type == ColumnType.BOOLEAN);
            }
        }

        void moveTo(JournalEntry entry) {
            values = entry.values();
            if (micros != entry.commit().micros()) {
                micros = entry.commit().micros();
                committedAt =
                        Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString().getBytes(StandardCharsets.US_ASCII);
            }
        }

        @Override
        public boolean isNull(int column) {
            return utf8(column) == null;
        }

        @Override
        public void writeJson(int column, JsonBuffer out) {
            byte[] text = utf8(column);
            if (text == null) {
                out.putNull();
            } else if (column == places.length || quoted[column]) {
                out.putString(text, 0, text.length);
            } else {
                out.put(text);
            }
        }

        private byte @Nullable [] utf8(int column) {
            return column == places.length ? committedAt : places[column] < 0 ? null : values[places[column]];
        }
    }
}
