package dev.tidemark.capture.compare;

import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Row;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes the rows of a run that replaces the reader's copy, and ends it with a delete for each key that the reader held
 * and that did not come. A resumed run reads from the top, and the ledger tells which keys it holds already.
 */
@SuppressWarnings("NullAway.Init") // A writer learns its columns in begin.
final class Replacement extends ForwardingWriter {
    private final Ledger ledger;
    private final Recorder out;
    private final List<String> warnings = new ArrayList<>();
    private Lookup before;
    private RowKeys keys;

    Replacement(Ledger ledger, Recorder out) {
        super(out);
        this.ledger = ledger;
        this.out = out;
    }

    @Override
    public List<String> checkpoint() {
        return List.of();
    }

    @Override
    public void begin(List<Column> columns, @Nullable Long estimatedRows) {
        if (!ledger.spells(columns)) {
            // An old key, read as the new type, could name a row that this run has just sent.
            warnings.add("The type of the key has changed, so this run has no deletes for the keys of the old type.");
            ledger.startOver(columns, LedgerHeader.Trust.EXACT);
        }
        out.begin(columns, estimatedRows);
        keys = ledger.keysIn(columns);
        before = ledger.lookup();
    }

    @Override
    public void write(Change change, Row row, int changedAt) {
        Lookup.Found known = before.see(keys.of(row));
        if (known == null || !known.entry().wasSentBy(ledger.run())) {
            out.write(change, row, changedAt);
        }
    }

    /** Sends the deletes, and gives the run's warnings. */
    List<String> finish() {
        before.forEachUnseen(entry -> {
            if (!entry.wasSentBy(ledger.run())) {
                out.deleteFound(entry.key());
            }
        });
        return warnings;
    }
}
