package dev.tidemark.source.odp;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Selection;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One selection from an entity set. Projection, filters and order are all done on our side. */
final class FullRead implements RowCursor {
    private final Selection selection;
    private final EntitySet set;
    private final List<Column> columns = new ArrayList<>();
    private final int[] positions;
    private final int[] all;
    private final Predicate<Row> matches;
    private final List<Predicate<Row>> flags;
    private final FeedReader feed;
    private final ExternalSort sort;
    private final JsonRow current;
    private final JsonBuffer buffer = new JsonBuffer(1024);
    private @Nullable Iterator<ExternalSort.Entry> sorted;
    private long left;

    FullRead(OdpSource source, EntitySet set, Selection selection, Cancellation cancellation) {
        this.selection = selection;
        this.set = set;
        positions = set.positionsOf(selection.columns());
        Arrays.stream(positions).mapToObj(set.columns()::get).forEach(columns::add);
        selection.flags().forEach(flag -> columns.add(Column.of("flag", ColumnType.BOOLEAN, "Edm.Boolean")));
        all = IntStream.range(0, columns.size()).toArray();
        matches = LocalFilter.matching(set, selection.filters());
        flags = selection.flags().stream()
                .map(flag -> LocalFilter.matching(set, List.of(flag)))
                .toList();
        current = new JsonRow(columns.size());
        left = selection.limit() == null ? Long.MAX_VALUE : selection.limit();

        Set<String> needed = new HashSet<>(selection.columns());
        needed.addAll(selection.key());
        Stream.concat(selection.filters().stream(), selection.flags().stream())
                .flatMap(Filter::fields)
                .forEach(needed::add);
        QueryOptions options = LocalFilter.narrowing(set, selection.filters());
        if (selection.limit() != null
                && selection.filters().isEmpty()
                && selection.key().isEmpty()) {
            options = options.with("$top", selection.limit().toString());
        }
        feed = new FeedReader(source, set, needed, FeedReader.Request.untracked(options), cancellation);
        sort = new ExternalSort(source.odp().maxStageSize());
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public boolean next() {
        if (left <= 0) {
            return false;
        }
        left--;
        if (selection.key().isEmpty()) {
            boolean found = packNext();
            if (found) {
                current.unpack(all, Arrays.copyOf(buffer.array(), buffer.size()), 0);
            }
            return found;
        }
        if (sorted == null) {
            sorted = sortAll();
        }
        boolean found = sorted.hasNext();
        if (found) {
            current.unpack(all, sorted.next().body(), 0);
        }
        return found;
    }

    /** Leaves the next matching row in the buffer. */
    private boolean packNext() {
        for (RecordImage image = feed.next(); image != null; image = feed.next()) {
            if (image.isRow() && matches.test(feed.row())) {
                buffer.truncate(0);
                feed.row().pack(positions, buffer);
                for (Predicate<Row> flag : flags) {
                    buffer.put((flag.test(feed.row()) + "\0").getBytes(StandardCharsets.US_ASCII));
                }
                return true;
            }
        }
        return false;
    }

    private Iterator<ExternalSort.Entry> sortAll() {
        int[] key = set.positionsOf(selection.key());
        JsonBuffer scratch = new JsonBuffer(64);
        byte[] after = selection.after().isEmpty() ? new byte[0] : ExternalSort.keyOf(checkpoint(key), key, scratch);
        while (packNext()) {
            byte[] sortKey = ExternalSort.keyOf(feed.row(), key, scratch);
            if (Arrays.compareUnsigned(sortKey, after) > 0 || Arrays.stream(key).anyMatch(feed.row()::isNull)) {
                sort.add(sortKey, buffer);
            }
        }
        return sort.sorted();
    }

    private Row checkpoint(int[] key) {
        JsonBuffer packed = new JsonBuffer(64);
        for (int i = 0; i < key.length; i++) {
            ColumnType type = set.columns().get(key[i]).type();
            if (type.isNumber() || type == ColumnType.BOOLEAN) {
                packed.put(selection.after().get(i).getBytes(StandardCharsets.US_ASCII));
            } else {
                packed.putString(selection.after().get(i));
            }
            packed.put('\0');
        }
        JsonRow row = new JsonRow(set.columns().size());
        row.unpack(key, Arrays.copyOf(packed.array(), packed.size()), 0);
        return row;
    }

    @Override
    public boolean isNull(int column) {
        return current.isNull(column);
    }

    @Override
    public void writeJson(int column, JsonBuffer out) {
        current.writeJson(column, out);
    }

    @Override
    public void close() {
        feed.close();
        sort.close();
    }
}
