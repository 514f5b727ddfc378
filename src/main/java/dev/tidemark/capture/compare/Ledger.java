package dev.tidemark.capture.compare;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one subscription's reader holds, as one attempt of a run reads and extends it. */
final class Ledger {
    private final LedgerStore store;
    private final CapturedSubscription subscription;
    private final CaptureRequest request;
    private final RunWriter writer;
    private final Pages pages;
    private final Baselines baselines;
    private @Nullable LedgerHeader header;
    private long shape;
    private boolean startedOver;

    Ledger(
            LedgerStore store,
            CapturedSubscription subscription,
            CaptureRequest request,
            RunWriter writer,
            Baselines baselines) {
        this.baselines = baselines;
        this.store = store;
        this.subscription = subscription;
        this.request = request;
        this.writer = writer;
        pages = store.pages(PageStore.Tree.HELD);
        header = store.header().orElse(null);
    }

    boolean isSeeded() {
        return header != null && header.isSeeded();
    }

    LedgerHeader header() {
        return Objects.requireNonNull(header);
    }

    List<String> key() {
        return subscription.entity().key();
    }

    long run() {
        return request.run();
    }

    /** The pages must not change for as long as it is used. */
    Lookup lookup() {
        return new Lookup(pages);
    }

    /** The keys that the baseline does not vouch for. */
    Lookup unchecked() {
        return new Lookup(store.pages(PageStore.Tree.UNCHECKED));
    }

    /** The shape that the subscription's rows have in this snapshot. */
    long shapeIn(Relation relation) {
        return hashesOf(subscription.columnsOf(relation).stream()
                        .map(relation::column)
                        .toList())
                .shape();
    }

    void forgetBaseline() {
        if (hasBaseline()) {
            change(store::forgetBaseline);
        }
    }

    /** Whether the ledger knows keys as these columns spell them. */
    boolean spells(List<Column> columns) {
        return header != null && header.spelling().equals(KeySpelling.of(columns, key()));
    }

    RowKeys keysIn(List<Column> columns) {
        if (!spells(columns)) {
            throw ProblemCode.NEEDS_REINIT.because("The type of the key " + key()
                    + " has changed, so its values no longer match those that the reader holds.");
        }
        return new RowKeys(columns, key());
    }

    RowHashes hashesOf(List<Column> columns) {
        if (header().columns() == null && !request.ownColumns()) {
            change(() -> store.coverColumns(Column.names(columns)));
        }
        RowHashes hashes =
                new RowHashes(columns, Objects.requireNonNullElse(header().columns(), List.of()), writer.masking());
        shape = hashes.shape();
        return hashes;
    }

    /** The shape of the rows that this attempt has hashed. */
    long shape() {
        return shape;
    }

    void startOver(List<Column> columns, LedgerHeader.Trust trust) {
        change(() -> store.create(trust, KeySpelling.of(columns, key())));
        startedOver = true;
    }

    /** Works the notes of earlier runs into the pages. It comes before any lookup. */
    void settle() {
        if (!subscription.entity().delta().compares()) {
            forgetBaseline();
        }
        if (isSeeded()) {
            store.notes().settle(pages, this::uncheck, request, writer);
        }
    }

    /** Fills a ledger that no load has made, taking the reader to have all that the source has now. */
    void seed(LedgerHeader.Trust trust) {
        withholdAllBut(List.of(), columns -> startOver(columns, LedgerHeader.Trust.UNSEEDED));
        change(() -> store.filled(trust, shape));
    }

    /** Prepares for a load that gives only some rows, or none. Its own entries will overwrite these. */
    void withholdFromLoad() {
        settle();
        withholdAllBut(request.withData() ? request.initFilters() : List.of(), columns -> {
            if (!isSeeded() || !spells(columns)) {
                startOver(columns, LedgerHeader.Trust.EXACT);
            } else if (!request.copy().deletesOnReplace()) {
                keepOnlyDoubts();
            }
        });
    }

    /** Notes the rows that a moved pointer has passed over, as the reader chose to skip them. */
    void withholdSkipped(Consumer<RunWriter> skipped) {
        Withholder withholder = new Withholder(writer, this);
        skipped.accept(withholder);
        withholder.flush();
        change(store::forgetMove);
    }

    /** Batches that go into the pages at once, behind the back of a baseline. */
    Batches committedBatches() {
        forgetBaseline();
        return new Batches(entries -> writer.commit(() -> apply(entries)));
    }

    /** Batches that become notes at once, for entries that no package holds. */
    Batches notedBatches(LedgerNotes.Stage stage) {
        return new Batches(entries -> writer.commit(() -> store.notes().add(run(), stage, false, entries)));
    }

    void apply(byte[] entries) {
        pages.apply(Entry.unpack(entries));
    }

    void note(byte[] entries, boolean repeatable) {
        store.notes().add(run(), LedgerNotes.Stage.OPEN, repeatable, entries);
    }

    private boolean hasBaseline() {
        return header != null && header.baseline() != null;
    }

    private void uncheck(List<Entry> entries) {
        if (hasBaseline()) {
            store.uncheck(entries.stream().map(Entry::key));
        }
    }

    /** A load that replaces nothing cannot undo what a cancelled run may have left at the reader. */
    private void keepOnlyDoubts() {
        Batches removals = committedBatches();
        lookup().forEachUnseen(entry -> {
            if (entry.mark() != Entry.Mark.DOUBTFUL) {
                removals.accept(Entry.absent(entry.key()));
            }
        });
        removals.flush();
    }

    /** @param loaded what the rows that are not withheld match; empty if there are none */
    private void withholdAllBut(List<Filter> loaded, Consumer<List<Column>> prepare) {
        List<Filter> spared = Stream.of(subscription.entity().delta().deletion(), loaded)
                .filter(conditions -> !conditions.isEmpty())
                .map(Filter::all)
                .toList();
        try (Snapshot snapshot =
                subscription.source().snapshot(subscription.entity().origin(), writer.cancellation())) {
            List<String> names = subscription.columnsOf(snapshot.relation());
            List<Column> columns =
                    names.stream().map(snapshot.relation()::column).toList();
            prepare.accept(columns);
            Withholder withholder = new Withholder(writer, this);
            withholder.begin(columns, null);
            try (RowCursor rows = snapshot.read(Selection.of(names, subscription.filters())
                    .flagging(spared.isEmpty() ? List.of() : List.of(Filter.any(spared)))
                    .inKeyOrder(key(), List.of()))) {
                while (rows.next()) {
                    if (spared.isEmpty() || !"true".equals(rows.text(names.size()))) {
                        withholder.write(Change.UPSERT, rows, RunWriter.NO_CHANGE_TIME);
                    }
                }
            }
            withholder.flush();
            if (startedOver && loaded.isEmpty()) {
                baselines.take(snapshot, shape, lookup().size());
                change(() -> baselines.store(null));
            }
        }
    }

    private void change(Runnable work) {
        writer.commit(() -> {
            work.run();
            header = store.header().orElse(null);
        });
    }
}
