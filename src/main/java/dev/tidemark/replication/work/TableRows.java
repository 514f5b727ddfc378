package dev.tidemark.replication.work;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.definition.entity.MaskTracker;
import dev.tidemark.definition.entity.MaskedEntity;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Lines;
import dev.tidemark.rows.Masking;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.rows.RowEncoder;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.LiveRows;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Dependencies;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** Reads what a table's subscription selects, under its masks, and stores none of it. */
@Component
class TableRows {
    private static final int BATCH_BYTES = 256 * 1024;

    private final MaskTracker masks;
    private final Subscriptions subscriptions;

    TableRows(MaskTracker masks, Subscriptions subscriptions) {
        this.masks = masks;
        this.subscriptions = subscriptions;
    }

    <T> T read(SubscriptionId id, Source source, Cancellation cancellation, Function<LiveRows, T> reader) {
        MaskedEntity masked = masks.current(id.entity());
        Subscription subscription = subscriptions.get(id);
        CapturedSubscription captured = subscriptions
                .captured(subscription)
                .withMasks(masked.entity().definition().masks(), masked.lineage());
        Masking masking = masked.maskingFor(captured.columns(), captured.filters());
        try (Snapshot snapshot = source.snapshot(captured.entity().origin(), cancellation)) {
            List<Column> columns = captured.columnsOf(snapshot).stream()
                    .map(snapshot.relation()::column)
                    .toList();
            RowSchema schema = subscription.schemaOf(captured.entity(), masking.applyTo(columns));
            return reader.apply(new SnapshotRows(snapshot, captured, schema, masking));
        }
    }

    /** The same for the same rows in any order, with equal rows counted. */
    static String fingerprint(LiveRows rows) {
        MessageDigest digest = sha256();
        long[] sums = new long[2];
        try {
            rows.read((ndjson, length) -> {
                for (int start = 0; start < length; ) {
                    int end = Lines.skip(ndjson, start, 1);
                    digest.update(ndjson, start, end - start);
                    ByteBuffer hash = ByteBuffer.wrap(digest.digest());
                    sums[0] += hash.getLong();
                    sums[1] += hash.getLong();
                    start = end;
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Dependencies.digest(List.of(rows.schema(), sums[0], sums[1]));
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private record SnapshotRows(Snapshot snapshot, CapturedSubscription captured, RowSchema schema, Masking masking)
            implements LiveRows {
        @Override
        public void read(Batch batch) throws IOException {
            List<Filter> deletion = captured.entity().delta().deletion();
            Selection selection = Selection.of(Column.names(schema.columns()), captured.filters())
                    .flagging(deletion.isEmpty() ? List.of() : List.of(Filter.all(deletion)));
            RowEncoder encoder = new RowEncoder(schema, masking, Instant.EPOCH);
            JsonBuffer lines = new JsonBuffer(1024);
            try (RowCursor rows = snapshot.read(selection)) {
                while (rows.next()) {
                    if (deletion.isEmpty()
                            || !"true".equals(rows.text(schema.columns().size()))) {
                        encoder.encode(Change.UPSERT, rows, RunWriter.NO_CHANGE_TIME, lines);
                    }
                    if (lines.size() >= BATCH_BYTES) {
                        batch.accept(lines.array(), lines.size());
                        lines.truncate(0);
                    }
                }
            }
            batch.accept(lines.array(), lines.size());
        }
    }
}
