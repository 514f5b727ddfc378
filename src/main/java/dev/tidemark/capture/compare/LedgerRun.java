package dev.tidemark.capture.compare;

import dev.tidemark.capture.Capture;
import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.TableScan;
import dev.tidemark.problem.Problem;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.Versions;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One attempt of a run whose subscription keeps a ledger: what each type of run reads, and what it notes. */
final class LedgerRun {
    private final Capture capture;
    private final CapturedSubscription subscription;
    private final CaptureRequest request;
    private final RunWriter writer;
    private final LedgerStore store;
    private final Baselines baselines;
    private final Ledger ledger;
    private final ComparisonMeter meter;
    private final Delta delta;

    LedgerRun(
            Capture capture,
            CapturedSubscription subscription,
            CaptureRequest request,
            RunWriter writer,
            LedgerStore store,
            ComparisonMeter meter) {
        this.capture = capture;
        this.subscription = subscription;
        this.request = request;
        this.writer = writer;
        this.store = store;
        this.meter = meter;
        baselines = new Baselines(store, subscription, writer.masking(), meter.began());
        ledger = new Ledger(store, subscription, request, writer, baselines);
        delta = subscription.entity().delta();
    }

    Plan read(Plan plan) {
        boolean resumed = !writer.checkpoint().isEmpty();
        boolean loads = request.type() == RunType.INIT
                || (request.replaces() && request.copy().deletesOnReplace());
        if (!ledger.isSeeded() && (resumed || (!loads && !followsChanges()))) {
            // A ledger that began here would lack the rows that the reader has already.
            return readCapture(plan, writer);
        }
        if (loads) {
            return load(plan, resumed);
        }
        if (!ledger.isSeeded()) {
            meter.measure(
                    () -> ledger.seed(delta.compares() ? LedgerHeader.Trust.EXACT : LedgerHeader.Trust.KEYS_ONLY));
            writer.commit(() -> meter.charge(store));
        }
        ledger.settle();
        withholdSkipped();
        return followsChanges() ? follow(plan, resumed) : show(plan);
    }

    private boolean followsChanges() {
        return request.type() == RunType.DELTA || request.type() == RunType.RECONCILE;
    }

    /** A load costs about as much as a comparison, so it is charged as the first. */
    private Plan load(Plan plan, boolean resumed) {
        Plan outcome = meter.measure(() -> {
            if (!request.replaces()) {
                if (!resumed) {
                    ledger.withholdFromLoad();
                }
                return readCapture(plan, noting(Recorder.Reading.APPLIED));
            }
            return plan.comparing() == null ? loadAnew(plan, resumed) : replace(plan);
        });
        writer.withCompletion(() -> {
            store.notes().complete(request.run(), request.type() == RunType.INIT);
            store.filled(LedgerHeader.Trust.EXACT, ledger.shape());
            meter.restart(store);
        });
        return outcome;
    }

    /** If such a load is cancelled, the next one replaces it too, so its entries need not wait as notes. */
    private Plan loadAnew(Plan plan, boolean resumed) {
        Recorder recorder = new Recorder(writer, ledger, Recorder.Reading.APPLIED, ledger::apply, ledger::apply);
        writer.withCompletion(() -> baselines.store(null));
        return readCapture(plan, new ForwardingWriter(recorder) {
            private long rows;

            @Override
            public void begin(List<Column> columns, @Nullable Long estimatedRows) {
                if (!resumed) {
                    ledger.startOver(columns, LedgerHeader.Trust.KEYS_ONLY);
                }
                rows = Objects.requireNonNullElse(estimatedRows, 0L);
                recorder.begin(columns, estimatedRows);
            }

            @Override
            public void scan(TableScan scan) {
                // A watermark leaves rows out, and a resumed load has read two snapshots.
                if (!resumed && scan.selection().filters().equals(subscription.filters())) {
                    baselines.take(scan.snapshot(), ledger.shape(), rows);
                }
                recorder.scan(scan);
            }

            @Override
            public void write(Change change, Row row, int changedAt) {
                recorder.write(change, row, changedAt);
            }
        });
    }

    private Plan replace(Plan plan) {
        ledger.forgetBaseline();
        ledger.settle();
        Replacement replacement = new Replacement(ledger, noting(Recorder.Reading.APPLIED));
        return readCapture(plan, replacement).warning(replacement.finish());
    }

    private Plan follow(Plan plan, boolean resumed) {
        boolean isDelta = request.type() == RunType.DELTA;
        Recorder recorder = new Recorder(
                writer,
                ledger,
                Recorder.Reading.APPLIED,
                entries -> ledger.note(entries, false),
                entries -> ledger.note(entries, isDelta));
        writer.withCompletion(() -> store.notes().complete(request.run(), isDelta && recorder.hasRows()));
        // A run that began with a comparison goes on with it, whatever the entity says by now.
        boolean compares = !isDelta
                || delta instanceof Delta.Compare
                || (plan.comparing() != null && (delta.compares() || resumed));
        Lookup lookup = ledger.lookup();
        UnaryOperator<RunWriter> newRowsOnly = to -> withoutKnownChanges(to, lookup, resumed);
        if (!compares) {
            return readCapture(plan, newRowsOnly.apply(recorder));
        }
        Comparison.Scope scope =
                delta instanceof Delta.Compare ? Comparison.Scope.ALL : Comparison.Scope.SPARING_WITHHELD;
        Comparison comparison = comparison(lookup, scope, new Shortcut(ledger, lookup, baselines), recorder);
        Plan outcome;
        try {
            outcome = compare(comparison, newRowsOnly.apply(comparison.forCapture()), plan, isDelta ? plan : null);
        } catch (Problem failed) {
            // Else a comparison that always times out would hold up every delta.
            meter.charge(store);
            throw failed;
        }
        writer.withCompletion(() -> {
            store.compared(meter.report(request.run(), comparison), ledger.shape());
            baselines.store(ledger.header().baseline());
            meter.charge(store);
        });
        return outcome;
    }

    /**
     * A run that moves no pointer. The reader may apply it or not, so wherever it differs from the ledger, the next
     * comparison sends the key, even if the row has changed back by then.
     */
    private Plan show(Plan plan) {
        Lookup before = ledger.lookup();
        Recorder recorder = noting(Recorder.Reading.optional(before, !request.ownColumns()));
        writer.withCompletion(() -> store.notes().complete(request.run(), false));
        if (request.type() == RunType.REPEAT && plan.comparing() != null) {
            return repeat(plan, recorder);
        }
        Plan outcome = readCapture(plan, recorder);
        if (request.replaces()) {
            // A reader that replaces its copy drops all other keys.
            Batches doubts = ledger.notedBatches(LedgerNotes.Stage.OPEN);
            before.forEachUnseen(entry -> doubts.accept(Entry.doubtful(entry.key())));
            doubts.flush();
        }
        return outcome;
    }

    /** The capture repeats its own rows, and the keys that the comparison had added come as they are now. */
    private Plan repeat(Plan plan, Recorder recorder) {
        Pages repeated = scratchPages();
        store.notes().copyRepeatableTo(repeated, writer);
        Comparison comparison = comparison(new Lookup(repeated), Comparison.Scope.LISTED, null, recorder);
        return compare(comparison, comparison.forCapture(), plan, null);
    }

    private Plan compare(Comparison comparison, RunWriter captured, Plan plan, @Nullable Plan upTo) {
        Comparison.Scan scan = (part, to, waiting) -> capture.scan(part, request, upTo, to, waiting);
        meter.measure(() -> comparison.scanKeys(subscription, scan));
        Plan outcome = plan.comparing() == Plan.Comparing.ALSO ? readCapture(plan, captured) : plan;
        meter.measure(() -> comparison.scanRows(subscription, scan));
        return outcome;
    }

    /** A change log does not know what a comparison or a FULL run has sent. A reader of all versions still needs each. */
    private RunWriter withoutKnownChanges(RunWriter to, Lookup held, boolean resumed) {
        if (!(delta instanceof Delta.OnTables) || subscription.versions() == Versions.ALL) {
            return to;
        }
        RunWriter filtered = delta.compares() ? new KnownRowFilter(to, ledger, held, resumed) : to;
        return request.copy().deletesOnReplace()
                ? new SentDeleteFilter(filtered, ledger, held, this::lastDeletes)
                : filtered;
    }

    private Lookup lastDeletes() {
        Pages deleted = scratchPages();
        store.notes().copyLastDeletesTo(deleted, writer);
        return new Lookup(deleted);
    }

    private Pages scratchPages() {
        Pages pages = store.pages(PageStore.Tree.REPEATED);
        writer.commit(pages::clear);
        writer.withCompletion(pages.store()::deleteAll);
        return pages;
    }

    private void withholdSkipped() {
        Position movedFrom = ledger.header().movedFrom();
        if (movedFrom != null && request.position() != null && !request.ownColumns()) {
            CaptureRequest skipped = request.repeatingFrom(movedFrom);
            ledger.withholdSkipped(to -> {
                if (capture.plan(subscription, skipped, null) instanceof Plan plan && !plan.empty()) {
                    capture.read(subscription, skipped, plan, to);
                }
            });
        }
    }

    private Comparison comparison(
            Lookup lookup, Comparison.Scope scope, @Nullable Shortcut shortcut, Recorder recorder) {
        return new Comparison(
                ledger, lookup, scope, new SentKeys(store.pages(PageStore.Tree.SENT), writer), shortcut, recorder);
    }

    private Recorder noting(Recorder.Reading reading) {
        Consumer<byte[]> note = entries -> ledger.note(entries, false);
        return new Recorder(writer, ledger, reading, note, note);
    }

    private Plan readCapture(Plan plan, RunWriter to) {
        return plan.comparing() == Plan.Comparing.ONLY ? plan : capture.read(subscription, request, plan, to);
    }
}
