package dev.tidemark.capture.compare;

import dev.tidemark.capture.RunWriter;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends no row, and enters each in the ledger as one that the reader chose to skip. */
@SuppressWarnings("NullAway.Init") // A writer learns its columns in begin.
final class Withholder extends ForwardingWriter {
    private final Ledger ledger;
    private final Batches withheld;
    private RowKeys keys;
    private RowHashes hashes;

    Withholder(RunWriter next, Ledger ledger) {
        super(next);
        this.ledger = ledger;
        withheld = ledger.committedBatches();
    }

    @Override
    public List<String> checkpoint() {
        return List.of();
    }

    @Override
    public void begin(List<Column> columns, @Nullable Long estimatedRows) {
        keys = ledger.keysIn(columns);
        hashes = ledger.hashesOf(columns);
    }

    @Override
    public void write(Change change, Row row, int changedAt) {
        cancellation().check();
        if (change == Change.UPSERT) {
            withheld.accept(new Entry(keys.of(row), Entry.Mark.WITHHELD, hashes.of(row)));
        }
    }

    void flush() {
        withheld.flush();
    }
}
