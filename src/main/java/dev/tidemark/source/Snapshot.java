package dev.tidemark.source;

import dev.tidemark.rows.RowCursor;
import java.util.List;
import java.util.Optional;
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

    /**
     * Ascending keys that cut the selection into about so many even ranges. Empty where ranges would not be read faster
     * than the whole.
     *
     * @param rows the selection's size, as {@link #estimateRows} gave it
     */
    default List<List<String>> splitPoints(Selection selection, int ranges, long rows) {
        return List.of();
    }

    /** Lets other connections see the same rows while this snapshot is open. Empty where the source cannot. */
    default Optional<Shared> share() {
        return Optional.empty();
    }

    /** Any thread may use it. */
    interface Shared {
        /** The same snapshot on another connection. Empty if the pool has none to spare. */
        Optional<Snapshot> join(Cancellation cancellation);
    }

    @Override
    void close();
}
