package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.RowSink;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.mysql.MysqlSnapshot;
import dev.tidemark.store.journal.JournalEntry;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Delivers the changed keys, each once and in order, as a snapshot has them: present is an upsert, absent a delete.
 * Each pass over the journal takes the smallest keys that fit into memory.
 */
final class KeyLookup {
    private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 16;
    private static final int OBJECT_BYTES = 56;

    /** Below the length at which MariaDB turns a list into a subquery. */
    static final int BATCH = 900;

    private final MysqlSnapshot snapshot;
    private final CapturedSubscription subscription;
    private final RunWriter writer;
    private final List<String> key;
    private final List<String> delivered;
    private final int[] positions;
    private final Alias table;
    private final KeyOrder order;
    private final TreeSet<String[]> keys;
    private long bytes;
    private boolean full;
    private boolean sawNull;

    KeyLookup(MysqlSnapshot snapshot, CapturedSubscription subscription, RunWriter writer) {
        this.snapshot = snapshot;
        this.subscription = subscription;
        this.writer = writer;
        key = subscription.entity().key();
        delivered = subscription.columnsOf(snapshot);
        positions = key.stream().mapToInt(delivered::indexOf).toArray();
        table = snapshot.alias("t");
        order = new KeyOrder(table.columns(key));
        keys = new TreeSet<>(order);
    }

    /** @param entries passes each entry of the run to its argument, as often as it is called */
    void read(Consumer<Consumer<JournalEntry>> entries) {
        writer.begin(table.columns(delivered), null);
        String[] done = writer.checkpoint().isEmpty() ? null : keyOf(writer.checkpoint()::get);
        do {
            String[] after = done;
            keys.clear();
            bytes = 0;
            full = false;
            entries.accept(entry -> collect(entry, after));
            List<String[]> sorted = List.copyOf(keys);
            for (int from = 0; from < sorted.size(); from += BATCH) {
                writer.cancellation().check();
                lookUp(sorted.subList(from, Math.min(from + BATCH, sorted.size())));
            }
            done = full ? keys.last() : null;
        } while (full);
        if (sawNull) {
            failIfNullKeyRemains();
        }
    }

    private void collect(JournalEntry entry, String @Nullable [] after) {
        if (Arrays.asList(entry.values()).contains(null)) {
            sawNull = true;
            return;
        }
        String[] changed = keyOf(part -> new String(entry.values()[part], StandardCharsets.UTF_8));
        if ((after != null && order.compare(changed, after) <= 0)
                || (full && order.compare(changed, keys.last()) > 0)) {
            return;
        }
        bytes += keys.add(changed) ? weight(changed) : 0;
        while (bytes > MOST_BYTES) {
            bytes -= weight(Objects.requireNonNull(keys.pollLast()));
            full = true;
        }
    }

    /** A collation also finds rows whose keys differ from those asked for, such as 'A' for 'a'. They are passed over. */
    private void lookUp(List<String[]> batch) {
        int next = 0;
        try (RowCursor rows =
                select(among(key, batch.stream().map(this::texts).toList()), " ORDER BY " + order.sql(table))) {
            String[] previous = null;
            while (rows.next()) {
                String[] found = keyOf(part -> Objects.requireNonNull(rows.text(positions[part])));
                if (previous != null && order.compare(previous, found) > 0) {
                    throw new IllegalStateException("The source sorts keys in another order");
                }
                previous = found;
                while (next < batch.size() && order.compare(batch.get(next), found) < 0) {
                    delete(batch.get(next++));
                }
                next += next < batch.size() && order.compare(batch.get(next), found) == 0 ? 1 : 0;
                if (next > 0 && order.compare(batch.get(next - 1), found) == 0) {
                    writer.write(Change.UPSERT, rows, RowSink.NO_CHANGE_TIME);
                }
            }
        }
        batch.subList(next, batch.size()).forEach(this::delete);
    }

    /** @param keys in the spelling of {@code Row.text} */
    static Filter among(List<String> key, List<List<String>> keys) {
        if (key.size() == 1) {
            return Filter.of(
                    key.get(0),
                    Filter.Op.IN,
                    keys.stream().map(one -> one.get(0)).toList());
        }
        return Filter.any(keys.stream()
                .map(one -> Filter.all(IntStream.range(0, key.size())
                        .mapToObj(part -> Filter.of(key.get(part), Filter.Op.EQ, one.get(part)))
                        .toList()))
                .toList());
    }

    private List<String> texts(String[] sortable) {
        String[] texts = new String[sortable.length];
        Arrays.setAll(texts, part -> order.text(part, sortable[part]));
        return Arrays.asList(texts);
    }

    /** The writer refuses such a row, as it would in a load. */
    private void failIfNullKeyRemains() {
        Filter nulls = Filter.any(key.stream()
                .map(part -> Filter.of(part, Filter.Op.IS_NULL, null))
                .toList());
        try (RowCursor rows = select(nulls, " LIMIT 1")) {
            while (rows.next()) {
                writer.write(Change.UPSERT, rows, RowSink.NO_CHANGE_TIME);
            }
        }
    }

    private RowCursor select(Filter wanted, String ending) {
        List<Filter> deletion = subscription.entity().delta().deletion();
        return snapshot.stream(
                delivered.stream().map(table::ref).toList(),
                snapshot.fromWhere(subscription.filters()) + " AND " + table.matches(List.of(wanted))
                        + (deletion.isEmpty() ? "" : " AND " + table.matches(deletion) + " IS NOT TRUE") + ending,
                table.columns(delivered));
    }

    private void delete(String[] gone) {
        Row row = new Row() {
            @Override
            public boolean isNull(int column) {
                return !key.contains(delivered.get(column));
            }

            @Override
            public void writeJson(int column, JsonBuffer out) {
                int part = key.indexOf(delivered.get(column));
                if (part < 0) {
                    out.putNull();
                } else if (order.columns().get(part).type().isNumber()
                        || order.columns().get(part).type() == ColumnType.BOOLEAN) {
                    out.put(gone[part].getBytes(StandardCharsets.US_ASCII));
                } else {
                    out.putString(order.text(part, gone[part]));
                }
            }
        };
        writer.write(Change.DELETE, row, RowSink.NO_CHANGE_TIME);
    }

    private String[] keyOf(IntFunction<String> text) {
        String[] parts = new String[key.size()];
        Arrays.setAll(parts, part -> order.sortable(part, text.apply(part)));
        return parts;
    }

    private static long weight(String[] parts) {
        long weight = OBJECT_BYTES;
        for (String part : parts) {
            weight += OBJECT_BYTES + part.length();
        }
        return weight;
    }
}
