package dev.tidemark.capture.postgres;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.postgres.PostgresSnapshot;
import java.util.List;
import java.util.Objects;

/** Delivers the changed keys of an entity: each as its row is in the snapshot, or as a delete. */
public final class ChangedKeyReader {
    /** From this many changes, and this share of the entity, one pass over both in key order beats a lookup for each. */
    private static final int BULK_CHANGES = 10_000;

    private static final int BULK_SHARE = 20;
    private static final String BULK_PLAN =
            "SET LOCAL enable_nestloop = off; SET LOCAL enable_hashagg = off; SET LOCAL work_mem = '64MB'";

    private ChangedKeyReader() {}

    public static void read(
            PostgresSnapshot snapshot, CapturedSubscription subscription, List<ChangedRows> changes, RunWriter writer) {
        boolean plain = WatchedTables.of(subscription.entity()).plain();
        long logged = changes.stream().mapToLong(ChangedRows::rows).sum();
        if (logged >= BULK_CHANGES
                && logged * BULK_SHARE >= Objects.requireNonNullElse(snapshot.estimateRows(List.of()), 0L)) {
            snapshot.call(connection ->
                    Statements.update(connection, BULK_PLAN + (plain ? "; SET LOCAL enable_hashjoin = off" : "")));
        }
        List<String> delivered = subscription.columnsOf(snapshot);
        PostgresDeltaQuery query = new PostgresDeltaQuery(snapshot, subscription, changes);
        int present = delivered.size();
        writer.begin(snapshot.alias("t").columns(delivered), plain ? Long.valueOf(logged) : null);
        try (RowCursor rows = snapshot.copy(query.select(delivered, writer.checkpoint()), query.columns(delivered))) {
            while (rows.next()) {
                writer.write(rows.isNull(present) ? Change.DELETE : Change.UPSERT, rows, present + 1);
            }
        }
    }
}
