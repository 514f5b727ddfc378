package dev.tidemark.capture;

import dev.tidemark.rows.Change;
import dev.tidemark.rows.Row;
import java.util.function.Supplier;

/** Takes one stream of a run's rows, from one thread: all of them, or those of one split. */
public interface RowSink {
    int NO_CHANGE_TIME = -1;

    /**
     * Of a delete, only the key columns are read. A package is cut only before a row is added, and at the end.
     *
     * @param changedAt the position in the row of a {@code TIMESTAMP_TZ} with the source's time of the change, or
     *     {@link #NO_CHANGE_TIME}; the run's time stands in for that and for NULL
     */
    void write(Change change, Row row, int changedAt);

    /**
     * Each time a package is cut, {@code work} is asked on the reading thread for what must be committed with it. The
     * answer runs in that package's state transaction, on another thread.
     */
    void withEachPackage(Supplier<Runnable> work);
}
