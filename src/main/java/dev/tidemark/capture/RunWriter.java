package dev.tidemark.capture;

import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Masking;
import dev.tidemark.rows.Row;
import dev.tidemark.source.Cancellation;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a run's rows. It masks, encodes, refuses NULL keys and a key twice in a row, and cuts packages. */
public interface RunWriter {
    int NO_CHANGE_TIME = -1;

    /** The key of the last stored row, in the spelling of {@code Row.text}; empty unless the run is being resumed. */
    List<String> checkpoint();

    Cancellation cancellation();

    /** For a capture that stores something derived from the rows: masked values must not be guessable from it. */
    Masking masking();

    /**
     * Comes once, before the first row.
     *
     * @param columns the columns to deliver, which are the first of every row; a row may have more behind them
     */
    void begin(List<Column> columns, @Nullable Long estimatedRows);

    /**
     * Of a delete, only the key columns are read. A package is cut only before a row is added, and at the end.
     *
     * @param changedAt the position in the row of a {@code TIMESTAMP_TZ} with the source's time of the change, or
     *     {@link #NO_CHANGE_TIME}; the run's time stands in for that and for NULL
     */
    void write(Change change, Row row, int changedAt);

    /** Runs {@code work} in a state transaction now, unless another attempt has taken the run over. */
    void commit(Runnable work);

    /**
     * Each time a package is cut, {@code work} is asked on the reading thread for what must be committed with it. The
     * answer runs in that package's state transaction, on another thread.
     */
    void withEachPackage(Supplier<Runnable> work);

    /** Runs {@code work} in the state transaction that completes the run. */
    void withCompletion(Runnable work);
}
