package dev.tidemark.capture.compare;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.TableScan;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Row;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds to a run whatever else differs between the source and the ledger, so that the run holds each key once. The
 * steps are {@link #scanKeys}, then the capture's own rows through {@link #forCapture}, then {@link #scanRows}.
 *
 * <p>A resumed run reads all of them from the top, and the ledger tells which keys it holds already.
 */
@SuppressWarnings("NullAway.Init") // The columns are known only when a step begins.
final class Comparison {

    /** See {@link Capture#scan}. */
    interface Scan {
        void read(CapturedSubscription subscription, RunWriter writer, Consumer<Row> waiting);
    }

    enum Scope {
        /** Every difference is sent. */
        ALL,
        /** The same, but a row that the reader skipped is not sent only because the columns have changed. */
        SPARING_WITHHELD,
        /** Keys that the pages lack are left out. */
        LISTED
    }

    private final Ledger ledger;
    private final Lookup lookup;
    private final Scope scope;
    private final SentKeys sent;
    private final @Nullable Shortcut shortcut;
    private final Recorder out;
    private final boolean deletesFirst;
    private final Twins lost = new Twins();
    private boolean deletesSent;
    private long rowsRead;
    private long upserts;
    private long deletes;

    Comparison(Ledger ledger, Lookup lookup, Scope scope, SentKeys sent, @Nullable Shortcut shortcut, Recorder out) {
        this.ledger = ledger;
        this.lookup = lookup;
        this.scope = scope;
        this.sent = sent;
        this.shortcut = shortcut;
        this.out = out;
        deletesFirst = ledger.header().spelling().isLoose();
    }

    /**
     * Deletes show only when all keys have passed. Sent last, the delete of 'a' would undo the insert of 'A' at a reader
     * that takes them for one key. So loose keys get a pass of their own first.
     */
    void scanKeys(CapturedSubscription subscription, Scan scan) {
        if (deletesFirst) {
            KeyPass pass = new KeyPass();
            scan.read(subscription.selecting(ledger.key()), pass, pass::hold);
        }
    }

    RunWriter forCapture() {
        return new CapturePass();
    }

    void scanRows(CapturedSubscription subscription, Scan scan) {
        RowPass pass = new RowPass();
        scan.read(subscription, pass, pass::hold);
        pass.rehashed.flush();
        sendDeletes();
    }

    long rowsRead() {
        return rowsRead;
    }

    long upserts() {
        return upserts;
    }

    long deletes() {
        return deletes;
    }

    private void sendDeletes() {
        if (deletesSent) {
            return;
        }
        deletesSent = true;
        lookup.forEachUnseen(entry -> {
            if (!entry.wasSentBy(ledger.run()) && !sent.contains(entry.key())) {
                out.deleteFound(entry.key());
                deletes++;
                if (deletesFirst) {
                    lost.addTwinsOf(entry.key());
                }
            }
        });
    }

    private boolean isInRun(Lookup.@Nullable Found known) {
        return known != null && (known.entry().wasSentBy(ledger.run()) || isDeletedInRun(known));
    }

    /** A key that came back after the pass over the keys has gone out as a delete, and waits for the next run. */
    private boolean isDeletedInRun(Lookup.Found known) {
        return deletesSent && !known.seen();
    }

    /** The next comparison must look at this key, although its row may not be written again. */
    private void defer(byte[] key) {
        if (shortcut != null) {
            shortcut.defer(key);
        }
    }

    private abstract class Pass extends ForwardingWriter {
        RowKeys keys;

        Pass() {
            super(out);
        }

        @Override
        public List<String> checkpoint() {
            return List.of();
        }

        /** Keeps the key of a row that is left to a later run from counting as deleted. */
        void hold(Row row) {
            lookup.see(keys.of(row));
        }
    }

    private final class KeyPass extends Pass {
        @Override
        public void begin(List<Column> columns, @Nullable Long estimatedRows) {
            keys = ledger.keysIn(columns);
        }

        @Override
        public void scan(TableScan scan) {
            if (shortcut == null || !shortcut.readAndCount(scan, this)) {
                super.scan(scan);
            }
        }

        @Override
        public void write(Change change, Row row, int changedAt) {
            Lookup.Found known = change == Change.UPSERT ? lookup.see(keys.of(row)) : null;
            if (known != null && known.seen()) {
                throw keys.repeated();
            }
        }
    }

    private final class CapturePass extends Pass {
        @Override
        public void begin(List<Column> columns, @Nullable Long estimatedRows) {
            out.begin(columns, estimatedRows);
            keys = ledger.keysIn(columns);
        }

        /** The capture's leading deletes go before those that were found, since it knows their times. */
        @Override
        public void write(Change change, Row row, int changedAt) {
            if (deletesFirst && change == Change.UPSERT) {
                sendDeletes();
            }
            byte[] key = keys.of(row);
            if (!isInRun(lookup.peek(key))) {
                out.write(change, row, changedAt);
                sent.add(key);
            }
        }
    }

    private final class RowPass extends Pass {
        private final Batches rehashed = ledger.notedBatches(LedgerNotes.Stage.COMPLETE);
        private RowHashes hashes;
        private boolean sparesWithheld;

        @Override
        public void begin(List<Column> columns, @Nullable Long estimatedRows) {
            out.begin(columns, null);
            keys = ledger.keysIn(columns);
            hashes = ledger.hashesOf(columns);
            Long before = ledger.header().shape();
            sparesWithheld = scope == Scope.SPARING_WITHHELD && before != null && before != hashes.shape();
            if (deletesFirst) {
                sendDeletes();
            }
        }

        @Override
        public void scan(TableScan scan) {
            boolean done = shortcut != null
                    && (deletesFirst ? shortcut.read(scan, this, lost) : shortcut.readAndCount(scan, this));
            if (!done) {
                super.scan(scan);
            }
        }

        @Override
        void hold(Row row) {
            rowsRead++;
            super.hold(row);
            defer(keys.of(row));
        }

        @Override
        public void write(Change change, Row row, int changedAt) {
            rowsRead++;
            byte[] key = keys.ofNext(row);
            if (change == Change.UPSERT && isDue(key, row, lookup.see(key))) {
                out.writeFound(change, row, changedAt);
                upserts++;
            }
        }

        private boolean isDue(byte[] key, Row row, Lookup.@Nullable Found known) {
            if (known == null) {
                return scope != Scope.LISTED && !sent.contains(key);
            }
            if (!deletesFirst && known.seen()) {
                throw keys.repeated();
            }
            if (isDeletedInRun(known)) {
                defer(key);
                return false;
            }
            long hash = hashes.of(row);
            boolean withheld = known.entry().mark() == Entry.Mark.WITHHELD;
            boolean differs = !known.entry().holds(hash) || (!withheld && lostToTwin(key));
            if (!differs || sent.contains(key)) {
                return false;
            }
            if (isInRun(known)) {
                defer(key);
                return false;
            }
            if (withheld && sparesWithheld) {
                rehashed.accept(new Entry(key, Entry.Mark.WITHHELD, hash));
                return false;
            }
            return true;
        }

        /** An earlier delta may have sent 'A', which this run's delete of 'a' takes from a reader that ignores case. */
        private boolean lostToTwin(byte[] key) {
            return lost.contains(key);
        }
    }
}
