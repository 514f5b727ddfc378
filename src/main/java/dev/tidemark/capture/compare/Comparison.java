package dev.tidemark.capture.compare;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes all rows of a source, and passes on how they differ from the ledger. */
@SuppressWarnings("NullAway.Init") // A writer learns its columns in begin.
final class Comparison extends ForwardingWriter {

    /** Writes all that a subscription selects, each key once and in the source's key order. */
    interface Scan {
        void read(CapturedSubscription subscription, RunWriter writer);
    }

    private final CapturedSubscription subscription;
    private final long run;
    private final Lookup lookup;
    private final boolean findsNewKeys;
    private boolean deletesFirst;
    private RowKeys keys;
    private RowHashes hashes;

    Comparison(CapturedSubscription subscription, long run, Pages pages, boolean findsNewKeys, RunWriter next) {
        super(next);
        this.subscription = subscription;
        this.run = run;
        this.lookup = new Lookup(pages);
        this.findsNewKeys = findsNewKeys;
    }

    /**
     * Deletes show only when all keys have passed. Sent last, the delete of 'a' would undo the insert of 'A' at a reader
     * that takes them for one key. So loose keys get a pass of their own first.
     */
    void run(Scan scan, KeySpelling spelling) {
        deletesFirst = spelling.isLoose();
        if (deletesFirst) {
            List<String> key = subscription.entity().key();
            scan.read(
                    new CapturedSubscription(
                            subscription.id(),
                            subscription.name(),
                            subscription.subscriber(),
                            subscription.entity(),
                            key,
                            subscription.filters()),
                    new KeyPass());
        }
        scan.read(subscription, this);
        if (!deletesFirst) {
            sendDeletes();
        }
    }

    /** A resumed comparison starts from the top, and the ledger tells which keys its run holds already. */
    @Override
    public List<String> checkpoint() {
        return List.of();
    }

    @Override
    public void begin(List<Column> columns, @Nullable Long estimatedRows) {
        next.begin(columns, null);
        keys = new RowKeys(columns, subscription.entity().key());
        hashes = new RowHashes(columns, masking());
        if (deletesFirst) {
            sendDeletes();
        }
    }

    @Override
    public void write(Change change, Row row, int changedAt) {
        byte[] key = keys.ofNext(row);
        if (change == Change.UPSERT && isDue(row, lookup.find(key))) {
            next.write(change, row, changedAt);
        }
    }

    private boolean isDue(Row row, Lookup.@Nullable Found known) {
        if (known == null) {
            return findsNewKeys;
        }
        if (!deletesFirst && known.again()) {
            throw keys.repeated();
        }
        // A key that came back between the passes went out as a delete, and waits for the next run.
        boolean sent = known.entry().wasSentBy(run) || (deletesFirst && !known.again());
        return !sent && !known.entry().holds(hashes.of(row));
    }

    private void sendDeletes() {
        lookup.forEachOther(entry -> {
            if (!entry.wasSentBy(run)) {
                next.write(Change.DELETE, keys.asRow(entry.key()), NO_CHANGE_TIME);
            }
        });
    }

    private final class KeyPass extends ForwardingWriter {
        private RowKeys onlyKeys;

        KeyPass() {
            super(Comparison.this);
        }

        @Override
        public void begin(List<Column> columns, @Nullable Long estimatedRows) {
            onlyKeys = new RowKeys(columns, subscription.entity().key());
        }

        @Override
        public void write(Change change, Row row, int changedAt) {
            Lookup.Found known = change == Change.UPSERT ? lookup.find(onlyKeys.of(row)) : null;
            if (known != null && known.again()) {
                throw onlyKeys.repeated();
            }
        }
    }
}
