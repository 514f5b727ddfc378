package dev.tidemark.sink.iceberg;

import dev.tidemark.format.IsoTimes;
import dev.tidemark.format.JsonBytes;
import dev.tidemark.format.Line;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.StoredRun;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Reads a run's lines as rows of a table. */
final class RunRows {
    /** How much NDJSON is held in memory as rows at a time. */
    static final int BATCH_BYTES = 6 * 1024 * 1024;

    private final StoredRun run;
    private final Schema schema;
    private final Line line;
    private final List<Field> fields = new ArrayList<>();
    private final int unfitAt;
    private final JsonBuffer unfit = new JsonBuffer(0);

    private record Field(String column, int inLine, int inRow, IcebergTypes.ValueParser parser) {}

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

    /** The table needs its column for unfit values, and does not have it yet. */
    static final class UnfitValue extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** @param schema the table's columns, or those of them that the caller needs */
    RunRows(StoredRun run, IcebergTarget target, Schema schema) {
        this.run = run;
        this.schema = schema;
        line = new Line(run.schema());
        List<String> inLine = Column.names(line.fields());
        for (Column field : target.fields(run.schema())) {
            String column = target.columnFor(field.name());
            int inRow = RowIdentity.positionOf(schema, column);
            if (inRow >= 0) {
                fields.add(new Field(
                        column,
                        inLine.indexOf(field.name()),
                        inRow,
                        IcebergTypes.parser(field, schema.columns().get(inRow).type())));
            }
        }
        unfitAt = RowIdentity.positionOf(schema, IcebergTarget.UNFIT);
    }

    void forEach(Change change, Consumer<RunRow> reader) {
        if (run.count(change) == 0) {
            return;
        }
        GenericRecord empty = GenericRecord.create(schema);
        int transaction =
                run.schema().hasVersions() ? Column.names(line.fields()).indexOf(RowSchema.TX_FIELD) : -1;
        int committedAt =
                run.schema().hasVersions() ? Column.names(line.fields()).indexOf(RowSchema.COMMITTED_AT_FIELD) : -1;
        try {
            run.forEach(change, (json, start, number, record) -> {
                int next = line.read(json, start);
                String time = ascii(json, committedAt);
                reader.accept(new RunRow(
                        fill(empty.copy(), json),
                        change,
                        next - start,
                        ((long) number << Integer.SIZE) | record,
                        ascii(json, transaction),
                        time == null ? null : IsoTimes.epochMicros(time)));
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

    private @Nullable String ascii(byte[] json, int field) {
        return field < 0 || line.isNull(field) ? null : JsonBytes.ascii(json, line.from(field), line.to(field));
    }

    private StructLike fill(StructLike row, byte[] json) {
        unfit.truncate(0);
        for (Field field : fields) {
            if (!line.isNull(field.inLine())) {
                int from = line.from(field.inLine());
                int to = line.to(field.inLine());
                Object value = field.parser().parse(json, from, to);
                row.set(field.inRow(), value);
                if (value == null) {
                    unfit.put(unfit.size() == 0 ? '{' : ',');
                    unfit.putString(field.column());
                    unfit.put(':');
                    unfit.put(json, from, to - from);
                }
            }
        }
        if (unfit.size() > 0) {
            if (unfitAt < 0) {
                throw new UnfitValue();
            }
            unfit.put('}');
            row.set(unfitAt, new String(unfit.array(), 0, unfit.size(), StandardCharsets.UTF_8));
        }
        return row;
    }
}
