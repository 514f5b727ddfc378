package dev.tidemark.capture;

import dev.tidemark.rows.Change;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads all that a subscription selects: an initial load or a FULL run. */
public final class FullScan {
    /** The capture never sees the snapshot, so any later one does as well. */
    private static final Object NO_PREMISES = List.of();

    private FullScan() {}

    public static void read(CapturedSubscription subscription, CaptureRequest request, RunWriter writer) {
        try (Snapshot snapshot =
                subscription.source().snapshot(subscription.entity().origin(), writer.cancellation())) {
            read(snapshot, NO_PREMISES, subscription, request, writer);
        }
    }

    /** For a capture whose position is this very snapshot, so that no other load may read in its place. */
    public static void read(
            Snapshot snapshot, CapturedSubscription subscription, CaptureRequest request, RunWriter writer) {
        read(snapshot, null, subscription, request, writer);
    }

    /**
     * A row that {@code deletedWhen} matches is delivered as a delete. Without data, only the columns are told.
     *
     * @param premises what the capture has learnt from the snapshot, and must find equal in a later one that stands in
     */
    public static void read(
            Snapshot snapshot,
            @Nullable Object premises,
            CapturedSubscription subscription,
            CaptureRequest request,
            RunWriter writer) {
        Relation relation = snapshot.relation();
        List<String> names = subscription.columnsOf(snapshot);
        List<Filter> filters = request.filtersWith(subscription);
        List<Filter> deletion = subscription.entity().delta().deletion();
        writer.begin(
                names.stream().map(relation::column).toList(),
                request.withData() ? snapshot.estimateRows(filters) : null);
        if (!request.withData()) {
            return;
        }
        Selection selection = Selection.of(names, filters)
                .flagging(deletion.isEmpty() ? List.of() : List.of(Filter.all(deletion)))
                .inKeyOrder(subscription.entity().key(), List.of());
        BiConsumer<RowCursor, RowSink> copy = (rows, sink) -> {
            while (rows.next()) {
                boolean deleted = !deletion.isEmpty() && "true".equals(rows.text(names.size()));
                sink.write(deleted ? Change.DELETE : Change.UPSERT, rows, RowSink.NO_CHANGE_TIME);
            }
        };
        writer.scan(new TableScan(snapshot, selection, copy, premises));
    }
}
