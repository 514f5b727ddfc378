package dev.tidemark.sink;

import dev.tidemark.capture.RunType;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.format.CopyWriter;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Lines;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.postgres.FieldMapping;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.WarehouseSession;
import dev.tidemark.store.spill.Spill;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** One stored run on its way into a target. Its rows can be read any number of times, a frame at a time. */
public final class StoredRun {
    private final RunView run;
    private final Spill spill;
    private final boolean followsReread;

    private interface LineReader {
        /** Returns where the next line starts. */
        int read(byte[] ndjson, int start, int packageNumber, int record) throws IOException;
    }

    StoredRun(RunView run, Spill spill, boolean followsReread) {
        this.run = run;
        this.spill = spill;
        this.followsReread = followsReread;
    }

    public RowSchema schema() {
        return Objects.requireNonNull(run.schema());
    }

    public RunType type() {
        return run.type();
    }

    public boolean replaces() {
        return run.replace();
    }

    /** Whether it may hold rows that earlier runs brought. */
    public boolean rereads() {
        return run.type() != RunType.DELTA && run.type() != RunType.RECONCILE;
    }

    /** Whether the run before it was a FULL or a REPEAT. */
    public boolean followsReread() {
        return followsReread;
    }

    /** Copies the run's upserts, or its deletes, into a table. */
    public void copy(WarehouseSession session, Change change, TableName table, FieldMapping fields) {
        if ((change == Change.DELETE ? run.deletes() : run.rows() - run.deletes()) == 0) {
            return;
        }
        boolean withOffset = fields.offsetColumn() != null;
        WarehouseSession.CopyData data = out -> {
            CopyWriter writer =
                    new CopyWriter(schema(), List.copyOf(fields.columnByField().keySet()), out);
            forEach(
                    change,
                    (ndjson, start, number, record) ->
                            writer.write(ndjson, start, withOffset ? offset(number, record) : null));
            writer.flush();
        };
        session.copy(table, fields.columns(), data, line -> "the row at offset " + offsetOf(change, line));
    }

    private String offsetOf(Change change, long line) {
        AtomicLong seen = new AtomicLong();
        StringBuilder found = new StringBuilder();
        try {
            forEach(change, (ndjson, start, number, record) -> {
                if (seen.incrementAndGet() == line) {
                    found.append(offset(number, record));
                }
                return Lines.skip(ndjson, start, 1);
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found.toString();
    }

    private void forEach(Change change, LineReader reader) throws IOException {
        JsonBuffer operationField = new JsonBuffer(64);
        operationField.putString(schema().operationField());
        int codeAt = "{".length() + operationField.size() + ":\"".length();
        char code = change.code().charAt(0);
        for (int next = 1; next <= run.packages(); next++) {
            int number = next;
            AtomicInteger earlierRecords = new AtomicInteger();
            spill.read(run.id(), number, frame -> {
                byte[] ndjson = frame.lines();
                int record = earlierRecords.getAndAdd(frame.rows());
                for (int at = 0; at < frame.bytes(); ) {
                    record++;
                    at = ndjson[at + codeAt] == code
                            ? reader.read(ndjson, at, number, record)
                            : Lines.skip(ndjson, at, 1);
                }
            });
        }
    }

    private String offset(int packageNumber, int record) {
        return run.number() + ":" + packageNumber + ":" + record;
    }
}
