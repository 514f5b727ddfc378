package dev.tidemark.capture.compare;

import dev.tidemark.capture.RunWriter;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Row;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** Leaves out a logged delete that a FULL run has sent already, since such a run does not move the position. */
@SuppressWarnings("NullAway.Init") // A writer learns its columns in begin.
final class SentDeleteFilter extends ForwardingWriter {
    private final Ledger ledger;
    private final Lookup held;
    private final Supplier<Lookup> deleted;
    private RowKeys keys;

    /** @param deleted lists the keys that earlier runs have deleted; it is asked only if the ledger lacks a key */
    SentDeleteFilter(RunWriter next, Ledger ledger, Lookup held, Supplier<Lookup> deleted) {
        super(next);
        this.ledger = ledger;
        this.held = held;
        this.deleted = SingletonSupplier.of(deleted);
    }

    @Override
    public void begin(List<Column> columns, @Nullable Long estimatedRows) {
        next.begin(columns, estimatedRows);
        keys = ledger.keysIn(columns);
    }

    @Override
    public void write(Change change, Row row, int changedAt) {
        if (change != Change.DELETE || !wasSent(keys.of(row))) {
            next.write(change, row, changedAt);
        }
    }

    private boolean wasSent(byte[] key) {
        return held.peek(key) == null && deleted.get().peek(key) != null;
    }
}
