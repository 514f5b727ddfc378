package dev.tidemark.capture.compare;

import dev.tidemark.capture.RunWriter;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes rows on, and commits entries for them with the package that holds them. */
@SuppressWarnings("NullAway.Init") // A writer learns its columns in begin.
final class Recorder extends ForwardingWriter {
    private final Ledger ledger;
    private final @Nullable Lookup before;
    private final List<byte[]> uncommitted = new ArrayList<>();
    private final Batches batches = new Batches(uncommitted::add);
    private RowKeys keys;
    private RowHashes hashes;

    /**
     * @param store takes packed entries, in a package's transaction
     * @param before for a run that the reader may apply or ignore: each row that differs from it becomes doubtful
     */
    Recorder(RunWriter next, Ledger ledger, Consumer<byte[]> store, @Nullable Lookup before) {
        super(next);
        this.ledger = ledger;
        this.before = before;
        next.withEachPackage(() -> {
            batches.flush();
            List<byte[]> ofPackage = List.copyOf(uncommitted);
            uncommitted.clear();
            return () -> ofPackage.forEach(store);
        });
    }

    @Override
    public void begin(List<Column> columns, @Nullable Long estimatedRows) {
        keys = ledger.keysIn(columns);
        hashes = new RowHashes(columns, masking());
        next.begin(columns, estimatedRows);
    }

    @Override
    public void write(Change change, Row row, int changedAt) {
        byte[] key = keys.of(row);
        Entry sent = change == Change.DELETE ? Entry.absent(key) : new Entry(key, Entry.Mark.PRESENT, hashes.of(row));
        // The row goes first: it may cut a package, which its entry must not join.
        next.write(change, row, changedAt);
        if (before == null) {
            batches.accept(sent);
        } else if (differs(sent, before.find(key))) {
            batches.accept(Entry.doubtful(key));
        }
    }

    private static boolean differs(Entry sent, Lookup.@Nullable Found known) {
        if (sent.mark() == Entry.Mark.ABSENT) {
            return known != null;
        }
        return known == null || !known.entry().holds(sent.value());
    }
}
