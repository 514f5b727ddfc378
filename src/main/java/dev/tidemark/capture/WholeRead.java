package dev.tidemark.capture;

import dev.tidemark.rows.Change;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.util.List;

/** Reads all that a feed selects, in key order: an initial load or a FULL run. */
public final class WholeRead {

    private WholeRead() {}

    public static void read(Feed feed, Demand demand, RowSink sink) {
        try (Snapshot snapshot = feed.source().snapshot(feed.extractor().origin(), sink.cancellation())) {
            read(snapshot, feed, demand, sink);
        }
    }

    /** A row that {@code deletedWhen} matches is delivered as a delete. Without data, only the columns are told. */
    public static void read(Snapshot snapshot, Feed feed, Demand demand, RowSink sink) {
        Relation relation = snapshot.relation();
        List<String> names = feed.columnsOf(relation);
        List<Filter> filters = demand.filtersWith(feed);
        List<Filter> deletion = feed.extractor().delta().deletion();
        sink.begin(
                names.stream().map(relation::column).toList(),
                demand.withData() ? snapshot.estimateRows(filters) : null);
        if (!demand.withData()) {
            return;
        }
        Selection selection = Selection.of(names, filters)
                .flagging(deletion.isEmpty() ? List.of() : List.of(Filter.all(deletion)))
                .inKeyOrder(feed.extractor().key(), sink.checkpoint());
        try (RowCursor rows = snapshot.read(selection)) {
            while (rows.next()) {
                boolean deleted = !deletion.isEmpty() && "true".equals(rows.text(names.size()));
                sink.write(deleted ? Change.DELETE : Change.UPSERT, rows, RowSink.NO_CHANGE_TIME);
            }
        }
    }
}
