package dev.tidemark.capture;

import dev.tidemark.rows.KeyRange;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A read in key order, which a writer may carry out whole or as splits.
 *
 * @param copy passes a cursor's rows on; it may run on several threads at once, each with a cursor and a sink of its own
 * @param premises all that the capture has learnt from its snapshot. A later scan with equal premises and an equal
 *     selection may be read in this one's place. Null if none may, as where {@code copy} does more than pass rows on
 */
public record TableScan(
        Snapshot snapshot,
        Selection selection,
        BiConsumer<RowCursor, RowSink> copy,
        @Nullable Object premises) {

    public TableScan(Snapshot snapshot, Selection selection, BiConsumer<RowCursor, RowSink> copy) {
        this(snapshot, selection, copy, null);
    }

    /** @param from this scan's snapshot, or one that has joined it */
    public void read(Snapshot from, KeyRange keys, RowSink sink) {
        try (RowCursor rows = from.read(selection.within(keys))) {
            copy.accept(rows, sink);
        }
    }

    /** The same scan, with something in front of each sink. */
    public TableScan through(UnaryOperator<RowSink> front) {
        return new TableScan(snapshot, selection, (rows, sink) -> copy.accept(rows, front.apply(sink)));
    }
}
