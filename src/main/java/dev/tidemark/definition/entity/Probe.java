package dev.tidemark.definition.entity;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.util.List;

/** Tries filters on the source when they are defined, since only the source knows which values a column's type takes. */
public final class Probe {

    private Probe() {}

    public static void read(CapturedEntity entity, List<Filter> filters) {
        if (filters.isEmpty()) {
            return;
        }
        List<String> columns =
                filters.stream().flatMap(Filter::fields).distinct().toList();
        try (Snapshot snapshot = entity.source().snapshot(entity.origin(), new Cancellation());
                RowCursor none = snapshot.read(Selection.of(columns, filters).first(0))) {
            none.next();
        }
    }
}
