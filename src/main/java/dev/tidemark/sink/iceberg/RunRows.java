package dev.tidemark.sink.iceberg;

import dev.tidemark.rows.Change;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.StoredRun;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** Reads a run's lines as rows of a table. */
final class RunRows {
    /** How much NDJSON is held in memory as rows at a time. */
    static final int BATCH_BYTES = 6 * 1024 * 1024;

    private final StoredRun run;
    private final RowParser parser;

    /**
     * One record of the run.
     *
     * @param place its order among the run's records
     * @param transaction null, like the time of its commit, unless the run has versions
     */
    record RunRow(
            StructLike row,
            Change change,
            int bytes,
            long place,
            @Nullable String transaction,
            @Nullable Long committedAt) {}

    /** @param schema the table's columns, or those of them that the caller needs */
    RunRows(StoredRun run, IcebergTarget target, Schema schema) {
        this.run = run;
        parser = new RowParser(run.schema(), target, schema);
    }

    void forEach(Change change, Consumer<RunRow> reader) {
        if (run.count(change) == 0) {
            return;
        }
        int transaction = run.schema().hasVersions() ? parser.positionInLine(RowSchema.TX_FIELD) : -1;
        int committedAt = run.schema().hasVersions() ? parser.positionInLine(RowSchema.COMMITTED_AT_FIELD) : -1;
        try {
            run.forEach(change, (json, start, number, record) -> {
                int next = parser.read(json, start);
                reader.accept(new RunRow(
                        parser.row(json),
                        change,
                        next - start,
                        ((long) number << Integer.SIZE) | record,
                        parser.ascii(json, transaction),
                        parser.micros(json, committedAt)));
                return next;
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Gives the deletes and then the upserts, as many at a time as fit in memory. */
    void inBatches(Consumer<List<RunRow>> reader) {
        List<RunRow> batch = new ArrayList<>();
        AtomicLong bytes = new AtomicLong();
        for (Change change : List.of(Change.DELETE, Change.UPSERT)) {
            forEach(change, row -> {
                batch.add(row);
                if (bytes.addAndGet(row.bytes()) >= BATCH_BYTES) {
                    reader.accept(batch);
                    batch.clear();
                    bytes.set(0);
                }
            });
        }
        if (!batch.isEmpty()) {
            reader.accept(batch);
        }
    }
}
