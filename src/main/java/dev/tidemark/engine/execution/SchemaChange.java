package dev.tidemark.engine.execution;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How a run's columns differ from those that its reader last got.
 *
 * @param sentences one for each difference, for users
 * @param added new columns, which the reader's rows lack unless they are NULL everywhere
 * @param makesStale whether values that the reader holds may be wrong now, although their rows did not change
 */
record SchemaChange(List<String> sentences, List<String> added, boolean makesStale) {
    /** @param dropped columns that the reader got before {@code before}, and whose old values it may still hold */
    static SchemaChange between(List<Column> before, List<Column> after, List<String> dropped) {
        Map<String, Column> gone = new LinkedHashMap<>();
        before.forEach(column -> gone.put(column.name(), column));
        List<String> sentences = new ArrayList<>();
        List<String> added = new ArrayList<>();
        boolean makesStale = false;
        for (Column column : after) {
            Column earlier = gone.remove(column.name());
            if (earlier == null) {
                sentences.add("The column '" + column.name() + "' is new.");
                added.add(column.name());
                makesStale |= dropped.contains(column.name());
            } else if (!earlier.sourceType().equals(column.sourceType())) {
                sentences.add("The column '" + column.name() + "' has changed its type from " + earlier.sourceType()
                        + " to " + column.sourceType() + ".");
                makesStale = true;
            }
        }
        gone.keySet()
                .forEach(name ->
                        sentences.add("The column '" + name + "' is gone: dropped, renamed or no longer selected."));
        return new SchemaChange(sentences, added, makesStale);
    }

    boolean mayNeedLoad() {
        return makesStale || !added.isEmpty();
    }

    /** Asks the source, unless the answer is certain. */
    boolean needsLoad(CapturedSubscription subscription, Cancellation cancellation) {
        if (makesStale || added.isEmpty()) {
            return makesStale;
        }
        Filter hasValue = Filter.any(added.stream()
                .map(name -> Filter.of(name, Filter.Op.NOT_NULL, null))
                .toList());
        List<Filter> filters = Stream.concat(subscription.filters().stream(), Stream.of(hasValue))
                .toList();
        try (Snapshot snapshot =
                        subscription.source().snapshot(subscription.entity().origin(), cancellation);
                RowCursor rows =
                        snapshot.read(Selection.of(added.subList(0, 1), filters).first(1))) {
            return rows.next();
        }
    }
}
