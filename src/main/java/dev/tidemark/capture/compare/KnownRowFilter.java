package dev.tidemark.capture.compare;

import dev.tidemark.capture.RunWriter;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out a logged row that the reader has already. A comparison reads a later snapshot than its run's position,
 * so it sends changes that are still in the log for the next run.
 */
@SuppressWarnings("NullAway.Init") // A writer learns its columns in begin.
final class KnownRowFilter extends ForwardingWriter {
    private final Ledger ledger;
    private final Lookup lookup;
    private final boolean looseKeys;
    private RowKeys keys;
    private RowHashes hashes;

    /** A delete of 'a' takes 'A' too from a reader that ignores case, so no row behind it is left out. */
    private boolean mayHaveLostATwin;

    KnownRowFilter(RunWriter next, Ledger ledger, Lookup lookup, boolean resumed) {
        super(next);
        this.ledger = ledger;
        this.lookup = lookup;
        looseKeys = ledger.header().spelling().isLoose();
        mayHaveLostATwin = looseKeys && resumed;
    }

    @Override
    public void begin(List<Column> columns, @Nullable Long estimatedRows) {
        next.begin(columns, estimatedRows);
        keys = ledger.keysIn(columns);
        hashes = ledger.hashesOf(columns);
    }

    @Override
    public void write(Change change, Row row, int changedAt) {
        mayHaveLostATwin |= looseKeys && change == Change.DELETE;
        if (change == Change.DELETE || mayHaveLostATwin || !isKnown(row)) {
            next.write(change, row, changedAt);
        }
    }

    private boolean isKnown(Row row) {
        Lookup.Found known = lookup.peek(keys.of(row));
        return known != null
                && known.entry().mark() == Entry.Mark.PRESENT
                && known.entry().holds(hashes.of(row));
    }
}
