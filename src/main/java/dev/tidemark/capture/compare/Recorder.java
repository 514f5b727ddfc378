package dev.tidemark.capture.compare;

import dev.tidemark.capture.RowSink;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.TableScan;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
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
                Lookup.Found known;
                // Splits are read side by side.
                synchronized (before) {
                    known = before.see(sent.key());
                }
                boolean same = sent.mark() == Entry.Mark.ABSENT
                        ? known == null
                        : known != null && (!whole || known.entry().holds(sent.value()));
                return same ? null : Entry.doubtful(sent.key());
            };
        }
    }

    private final Ledger ledger;
    private final Reading reading;
    private final Consumer<byte[]> storeCaptured;
    private final Consumer<byte[]> storeFound;
    private List<Column> begunWith = List.of();
    private boolean wrote;
    private RecordedSink whole;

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
        this.storeCaptured = storeCaptured;
        this.storeFound = storeFound;
    }

    /** The capture and the comparison each begin, and must have seen the same columns. */
    @Override
    public void begin(List<Column> columns, @Nullable Long estimatedRows) {
        if (begunWith.isEmpty()) {
            begunWith = columns;
            whole = recording(next);
            next.begin(columns, estimatedRows);
        } else if (!described(begunWith).equals(described(columns))) {
            throw ProblemCode.INTERRUPTED.because("The columns have changed since this run began. Ask again.");
        }
    }

    @Override
    public void scan(TableScan scan) {
        next.scan(scan.through(this::recording));
    }

    @Override
    public void write(Change change, Row row, int changedAt) {
        whole.write(change, row, changedAt);
    }

    void writeFound(Change change, Row row, int changedAt) {
        whole.send(change, row, changedAt, whole.found);
    }

    void deleteFound(byte[] key) {
        writeFound(Change.DELETE, whole.keys.asRow(key), NO_CHANGE_TIME);
    }

    /** Whether the run has rows, from this attempt or an earlier one. */
    boolean hasRows() {
        return wrote || !checkpoint().isEmpty();
    }

    /** The threads of several splits may ask at once. */
    private synchronized RecordedSink recording(RowSink sink) {
        return new RecordedSink(sink);
    }

    private static List<String> described(List<Column> columns) {
        return columns.stream()
                .map(column -> column.name() + " " + column.sourceType())
                .toList();
    }

    /** Each stream of rows cuts its own packages, so it gathers its own entries. */
    private final class RecordedSink implements RowSink {
        private final RowSink sink;
        private final RowKeys keys = ledger.keysIn(begunWith);
        private final RowHashes hashes = ledger.hashesOf(begunWith);
        private final List<Runnable> uncommitted = new ArrayList<>();
        private final Batches captured = new Batches(entries -> uncommitted.add(() -> storeCaptured.accept(entries)));
        private final Batches found = new Batches(entries -> uncommitted.add(() -> storeFound.accept(entries)));

        RecordedSink(RowSink sink) {
            this.sink = sink;
            sink.withEachPackage(() -> {
                captured.flush();
                found.flush();
                List<Runnable> ofPackage = List.copyOf(uncommitted);
                uncommitted.clear();
                return () -> ofPackage.forEach(Runnable::run);
            });
        }

        @Override
        public void write(Change change, Row row, int changedAt) {
            send(change, row, changedAt, captured);
        }

        @Override
        public void withEachPackage(Supplier<Runnable> work) {
            sink.withEachPackage(work);
        }

        private void send(Change change, Row row, int changedAt, Batches batches) {
            byte[] key = keys.of(row);
            Entry sent =
                    change == Change.DELETE ? Entry.absent(key) : new Entry(key, Entry.Mark.PRESENT, hashes.of(row));
            // The row goes first: it may cut a package, which its entry must not join.
            sink.write(change, row, changedAt);
            if (!wrote) {
                wrote = true;
            }
            Entry known = reading.of(sent);
            if (known != null) {
                batches.accept(known);
            }
        }
    }
}
