package dev.tidemark.sink;

import dev.tidemark.capture.RunType;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Lines;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.store.spill.Spill;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** One stored run on its way into a target. Its rows can be read any number of times, a frame at a time. */
public final class StoredRun {
    private final RunView run;
    private final Spill spill;
    private final boolean followsReread;

    /** Reads one line of NDJSON. */
    public interface LineReader {
        /** Returns where the next line starts. */
        int read(byte[] ndjson, int start, int packageNumber, int record) throws IOException;
    }

    /** @param previous the bookmark of the table that the run goes into */
    StoredRun(RunView run, Spill spill, Bookmark previous) {
        this.run = run;
        this.spill = spill;
        this.followsReread = previous.reread();
    }

    RunView view() {
        return run;
    }

    public SubscriptionId subscription() {
        return run.subscription();
    }

    public long number() {
        return run.number();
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

    public long count(Change change) {
        return change == Change.DELETE ? run.deletes() : run.rows() - run.deletes();
    }

    /** The offset of the nth upsert or delete, counted from 1. */
    public String offsetOf(Change change, long nth) {
        AtomicLong seen = new AtomicLong();
        StringBuilder found = new StringBuilder();
        try {
            forEach(change, (ndjson, start, number, record) -> {
                if (seen.incrementAndGet() == nth) {
                    found.append(offset(number, record));
                }
                return Lines.skip(ndjson, start, 1);
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found.toString();
    }

    /** Reads the run's upserts, or its deletes, in their order. */
    public void forEach(Change change, LineReader reader) throws IOException {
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

    public String offset(int packageNumber, int record) {
        return run.number() + ":" + packageNumber + ":" + record;
    }
}
