package dev.tidemark.source;

import dev.tidemark.rows.RowCursor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One consistent view of an origin. One cursor is open at a time. */
public interface Snapshot extends AutoCloseable {

    Relation relation();

    /** Where the columns come from. It may ask the source, so no cursor may be open. */
    default Lineage lineage() {
        return Lineage.ofNames(relation().columns());
    }

    /** A cheap guess from statistics; null if there is none. */
    @Nullable
    Long estimateRows(List<Filter> filters);

    RowCursor read(Selection selection);

    @Override
    void close();
}
