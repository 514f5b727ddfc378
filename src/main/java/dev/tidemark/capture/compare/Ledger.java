package dev.tidemark.capture.compare;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;

/** What one subscription's reader holds, as one attempt of a run reads and extends it. */
final class Ledger {
    private static final int FORMAT_VERSION = 1;

    private final JdbcClient state;
    private final CapturedSubscription subscription;
    private final CaptureRequest request;
    private final RunWriter writer;
    private final Pages pages;
    private final LedgerNotes journal;

    Ledger(JdbcClient state, CapturedSubscription subscription, CaptureRequest request, RunWriter writer) {
        this.state = state;
        this.subscription = subscription;
        this.request = request;
        this.writer = writer;
        pages = new Pages(state, subscription.id(), false);
        journal = new LedgerNotes(state, subscription.id());
        writer.withCompletion(() -> journal.complete(request.run()));
    }

    /** An initial load. The ledger starts again, with the rows that the load withholds too. */
    <T> T load(Function<RunWriter, T> read) {
        boolean replaces = request.withData() && request.initFilters().isEmpty() && request.startPointer() == null;
        if (writer.checkpoint().isEmpty()) {
            try (Snapshot snapshot =
                    subscription.source().snapshot(subscription.entity().origin(), writer.cancellation())) {
                List<Column> columns = subscription.columnsOf(snapshot.relation()).stream()
                        .map(snapshot.relation()::column)
                        .toList();
                KeySpelling spelling =
                        KeySpelling.of(columns, subscription.entity().key());
                if (replaces || !storedSpelling().equals(Optional.of(spelling))) {
                    writer.commit(() -> create(spelling));
                } else {
                    keepOnlyDoubts();
                }
                if (!replaces) {
                    addWithheld(snapshot, columns);
                }
            }
        }
        // If a load that replaces is cancelled, the next starts from nothing, so its entries need not wait.
        Consumer<byte[]> store = replaces ? this::apply : this::note;
        return read.apply(new Recorder(writer, this, store, null));
    }

    /** A delta that something else has found. */
    <T> T record(Function<RunWriter, T> read) {
        settle();
        return read.apply(new Recorder(writer, this, this::note, null));
    }

    /** A delta that is found by comparing. */
    void compare(Comparison.Scan scan) {
        KeySpelling spelling = settle();
        new Comparison(subscription, request.run(), pages, true, new Recorder(writer, this, this::note, null))
                .run(scan, spelling);
    }

    /**
     * A run that moves no pointer. The reader may apply it or not, so wherever it differs from the ledger, the next
     * comparison sends the key, even if the row has changed back by then.
     */
    <T> T show(Function<RunWriter, T> read) {
        settle();
        Lookup before = new Lookup(pages);
        T result = read.apply(new Recorder(writer, this, this::note, before));
        if (request.type() == RunType.FULL && request.initFilters().isEmpty()) {
            // A reader that replaces its copy drops all other keys.
            Batches doubts = new Batches(entries -> writer.commit(() -> note(entries)));
            before.forEachOther(entry -> doubts.accept(Entry.doubtful(entry.key())));
            doubts.flush();
        }
        return result;
    }

    /** The keys of the last comparison that found any, as they are now. */
    void repeat(Comparison.Scan scan) {
        KeySpelling spelling = settle();
        Pages wanted = new Pages(state, subscription.id(), true);
        writer.commit(wanted::clear);
        journal.copyLastRunTo(wanted, writer);
        RunWriter recorder = new Recorder(writer, this, this::note, new Lookup(pages));
        new Comparison(subscription, request.run(), wanted, false, recorder).run(scan, spelling);
        writer.commit(wanted::clear);
    }

    /** Fails unless these columns spell the key as the ledger does. */
    RowKeys keysIn(List<Column> columns) {
        List<String> key = subscription.entity().key();
        if (!KeySpelling.of(columns, key).equals(spelling())) {
            throw ProblemCode.NEEDS_REINIT.because("The type of the key " + key
                    + " has changed, so its values no longer match those that the reader holds. Reinit.");
        }
        return new RowKeys(columns, key);
    }

    private KeySpelling settle() {
        KeySpelling spelling = spelling();
        journal.settle(pages, request.run(), writer);
        return spelling;
    }

    private KeySpelling spelling() {
        return storedSpelling()
                .orElseThrow(() -> ProblemCode.NEEDS_REINIT.because(
                        "The subscription has no ledger that this version of Tidemark can read. Reinit to make one."));
    }

    private Optional<KeySpelling> storedSpelling() {
        return state.sql("SELECT key_spellings FROM ledger WHERE subscription_id = ? AND format_version = ?")
                .params(subscription.id(), FORMAT_VERSION)
                .query((row, n) -> new KeySpelling(row.getString(1)))
                .optional();
    }

    private void create(KeySpelling spelling) {
        state.sql("DELETE FROM ledger WHERE subscription_id = ?")
                .param(subscription.id())
                .update();
        state.sql("INSERT INTO ledger (subscription_id, format_version, key_spellings) VALUES (?, ?, ?)")
                .params(subscription.id(), FORMAT_VERSION, spelling.families())
                .update();
        pages.clear();
    }

    /** A load that replaces nothing cannot undo what a cancelled run may have left at the reader. */
    private void keepOnlyDoubts() {
        settle();
        writer.commit(journal::clear);
        Batches removals = committedBatches();
        new Lookup(pages).forEachOther(entry -> {
            if (entry.mark() != Entry.Mark.DOUBTFUL) {
                removals.accept(Entry.absent(entry.key()));
            }
        });
        removals.flush();
    }

    /** Before the load reads its own rows, so that those overwrite these. */
    private void addWithheld(Snapshot snapshot, List<Column> columns) {
        List<String> key = subscription.entity().key();
        List<Filter> deletion = subscription.entity().delta().deletion();
        List<Filter> notWithheld = Stream.of(deletion, request.withData() ? request.initFilters() : List.<Filter>of())
                .filter(conditions -> !conditions.isEmpty())
                .map(Filter::all)
                .toList();
        Selection selection = Selection.of(Column.names(columns), subscription.filters())
                .flagging(notWithheld.isEmpty() ? List.of() : List.of(Filter.any(notWithheld)))
                .inKeyOrder(key, List.of());
        RowKeys keys = new RowKeys(columns, key);
        RowHashes hashes = new RowHashes(columns, writer.masking());
        Batches withheld = committedBatches();
        try (RowCursor rows = snapshot.read(selection)) {
            while (rows.next()) {
                if (notWithheld.isEmpty() || !"true".equals(rows.text(columns.size()))) {
                    withheld.accept(new Entry(keys.ofNext(rows), Entry.Mark.WITHHELD, hashes.of(rows)));
                }
            }
        }
        withheld.flush();
    }

    private Batches committedBatches() {
        return new Batches(entries -> writer.commit(() -> apply(entries)));
    }

    private void apply(byte[] entries) {
        pages.apply(Entry.unpack(entries));
    }

    private void note(byte[] entries) {
        boolean repeatable =
                request.type() == RunType.DELTA && subscription.entity().delta().method() == DeltaMethod.COMPARE;
        journal.add(request.run(), repeatable, entries);
    }
}
