package dev.tidemark.capture.compare;

import dev.tidemark.capture.RunWriter;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes rows on, and commits entries for them with the package that holds them. Rows may come in any order. */
@SuppressWarnings("NullAway.Init") // A writer learns its columns in begin.
final class Recorder extends ForwardingWriter {

    /** What a sent row says about the reader's copy. */
    interface Reading {
        /** The reader applies every row. */
        Reading APPLIED = sent -> sent;

        /** Null if the ledger stays as it is. */
        @Nullable
        Entry of(Entry sent);

        /**
         * The reader may apply a row or not, so each that differs from the ledger becomes doubtful.
         *
         * @param whole false if the rows lack columns, so that their hashes say nothing
         */
        static Reading optional(Lookup before, boolean whole) {
            return sent -> {
                Lookup.Found known = before.see(sent.key());
                boolean same = sent.mark() == Entry.Mark.ABSENT
                        ? known == null
                        : known != null && (!whole || known.entry().holds(sent.value()));
                return same ? null : Entry.doubtful(sent.key());
            };
        }
    }

    private final Ledger ledger;
    private final Reading reading;
    private final List<Runnable> uncommitted = new ArrayList<>();
    private final Batches captured;
    private final Batches found;
    private List<String> begunWith = List.of();
    private boolean wrote;
    private RowKeys keys;
    private RowHashes hashes;

    /**
     * @param storeCaptured takes packed entries of the capture's rows, in a package's transaction
     * @param storeFound takes those of the rows that a comparison found
     */
    Recorder(
            RunWriter next,
            Ledger ledger,
            Reading reading,
            Consumer<byte[]> storeCaptured,
            Consumer<byte[]> storeFound) {
        super(next);
        this.ledger = ledger;
        this.reading = reading;
        captured = new Batches(entries -> uncommitted.add(() -> storeCaptured.accept(entries)));
        found = new Batches(entries -> uncommitted.add(() -> storeFound.accept(entries)));
        next.withEachPackage(() -> {
            captured.flush();
            found.flush();
            List<Runnable> ofPackage = List.copyOf(uncommitted);
            uncommitted.clear();
            return () -> ofPackage.forEach(Runnable::run);
        });
    }

    /** The capture and the comparison each begin, and must have seen the same columns. */
    @Override
    public void begin(List<Column> columns, @Nullable Long estimatedRows) {
        List<String> described = columns.stream()
                .map(column -> column.name() + " " + column.sourceType())
                .toList();
        if (begunWith.isEmpty()) {
            keys = ledger.keysIn(columns);
            hashes = ledger.hashesOf(columns);
            next.begin(columns, estimatedRows);
            begunWith = described;
        } else if (!begunWith.equals(described)) {
            throw ProblemCode.INTERRUPTED.because("The columns have changed since this run began. Ask again.");
        }
    }

    @Override
    public void write(Change change, Row row, int changedAt) {
        send(change, row, changedAt, captured);
    }

    void writeFound(Change change, Row row, int changedAt) {
        send(change, row, changedAt, found);
    }

    void deleteFound(byte[] key) {
        writeFound(Change.DELETE, keys.asRow(key), NO_CHANGE_TIME);
    }

    /** Whether the run has rows, from this attempt or an earlier one. */
    boolean hasRows() {
        return wrote || !checkpoint().isEmpty();
    }

    private void send(Change change, Row row, int changedAt, Batches batches) {
        byte[] key = keys.of(row);
        Entry sent = change == Change.DELETE ? Entry.absent(key) : new Entry(key, Entry.Mark.PRESENT, hashes.of(row));
        // The row goes first: it may cut a package, which its entry must not join.
        next.write(change, row, changedAt);
        wrote = true;
        Entry known = reading.of(sent);
        if (known != null) {
            batches.accept(known);
        }
    }
}
