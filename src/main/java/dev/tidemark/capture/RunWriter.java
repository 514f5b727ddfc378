package dev.tidemark.capture;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.KeyRange;
import dev.tidemark.rows.Masking;
import dev.tidemark.source.Cancellation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a run's rows. It masks, encodes, refuses NULL keys and a key twice in a row, and cuts packages. */
public interface RunWriter extends RowSink {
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
     * Writes the rows of the scan that the run lacks. They come in key order, unless the writer overrides this to read
     * splits side by side.
     */
    default void scan(TableScan scan) {
        scan.read(scan.snapshot(), new KeyRange(checkpoint(), List.of()), this);
    }

    /** Runs {@code work} in a state transaction now, unless another attempt has taken the run over. */
    void commit(Runnable work);

    /** Runs {@code work} in the state transaction that completes the run. */
    void withCompletion(Runnable work);
}
