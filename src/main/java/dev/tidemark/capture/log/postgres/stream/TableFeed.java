package dev.tidemark.capture.log.postgres.stream;

import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.MaskKey;
import dev.tidemark.rows.Masking;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.JournalEntry;
import dev.tidemark.store.journal.JournalWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/** Takes one feed's values out of the rows of one relation, as the log has that relation at present. */
final class TableFeed {
    /** Stands for a large value that an update left alone, which only the old row has. */
    static final byte[] UNCHANGED = {};

    /** Stands for a value that was not read. */
    static final byte[] TOO_LARGE = {};

    /** @param identity whether the log has its old value when that differs */
    record LoggedColumn(String name, long type, int modifier, boolean identity) {
        boolean gives(FeedSpec.Recorded wanted) {
            return identity
                    && name.equals(wanted.name())
                    && type == wanted.type()
                    && modifier == Objects.requireNonNullElse(wanted.modifier(), modifier);
        }
    }

    private final Feed feed;
    private final FeedSpec spec;
    private final @Nullable Mac mac;
    private final int[] positions;
    private final boolean fits;

    TableFeed(Feed feed, FeedSpec spec, long relation, boolean full, List<LoggedColumn> columns, MaskKey maskKey) {
        this.feed = feed;
        this.spec = spec;
        mac = spec.masks().isEmpty() ? null : maskKey.masking(spec.masks()).newMac();
        positions = spec.columns().stream()
                .mapToInt(wanted -> IntStream.range(0, columns.size())
                        .filter(i -> columns.get(i).gives(wanted))
                        .findFirst()
                        .orElse(-1))
                .toArray();
        List<String> layout =
                spec.layouts().getOrDefault(relation, spec.layouts().getOrDefault(spec.oid(), List.of()));
        fits = (full || !feed.ordered())
                && Arrays.stream(positions).allMatch(position -> position >= 0)
                && columns.stream()
                        .map(LoggedColumn::name)
                        .filter(layout::contains)
                        .toList()
                        .equals(layout);
    }

    /** The positions of the columns that must be read. */
    IntStream needed() {
        return fits ? Arrays.stream(positions) : IntStream.empty();
    }

    void truncated(JournalWriter journal) {
        journal.gap(feed, spec.table() + " was truncated.");
    }

    /**
     * @param before null for an insert, and for an update that left the identity alone
     * @param after null for a delete
     */
    void record(JournalWriter journal, byte @Nullable [][] before, byte @Nullable [][] after) {
        if (!fits) {
            journal.gap(
                    feed,
                    spec.table()
                            + " was written while a column that is needed had another name or type, or was not in its replica identity.");
            return;
        }
        byte[][] old = before == null ? null : pick(before, before);
        byte[][] now = after == null ? null : pick(after, Objects.requireNonNullElse(before, after));
        if ((old != null && !isWhole(old)) || (now != null && !isWhole(now))) {
            journal.gap(
                    feed,
                    "A changed row of " + spec.table()
                            + " is larger than tidemark.source.max-row-size, or its key is not in the log.");
            return;
        }
        if (old != null && (feed.ordered() || !Arrays.deepEquals(old, now))) {
            journal.add(feed, now == null ? JournalEntry.Kind.DELETED : JournalEntry.Kind.REPLACED, masked(old));
        }
        if (now != null) {
            journal.add(feed, old == null ? JournalEntry.Kind.INSERTED : JournalEntry.Kind.UPDATED, masked(now));
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private byte[][] pick(byte[][] row, byte[][] before) {
        byte[][] values = new byte[positions.length][];
        for (int i = 0; i < values.length; i++) {
            values[i] = row[positions[i]] == UNCHANGED ? before[positions[i]] : row[positions[i]];
        }
        return values;
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean isWhole(byte[][] values) {
        for (byte[] value : values) {
            if (value == UNCHANGED || value == TOO_LARGE) {
                return false;
            }
        }
        return true;
    }

    private byte[][] masked(byte[][] values) {
        for (int i = 0; mac != null && i < values.length; i++) {
            ColumnType type = spec.columns().get(i).hashedAs();
            if (type != null && values[i] != null) {
                values[i] =
                        Masking.hash(mac, PrintedValues.text(type, values[i])).getBytes(StandardCharsets.US_ASCII);
            }
        }
        return values;
    }
}
