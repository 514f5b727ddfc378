package dev.tidemark.engine.execution;

import dev.tidemark.engine.run.PackageTally;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.RowEncoder;
import dev.tidemark.store.spill.Frame;
import java.util.List;
import java.util.function.Supplier;

/** Encodes rows into frames, and cuts packages by rows and bytes. */
final class PackageBuilder {
    /** Large enough to compress well, and small enough that a buffer is no humongous object in a 256 MB heap. */
    static final int FRAME_BYTES = 384 * 1024;

    private static final int FRAME_CAPACITY = FRAME_BYTES + 32 * 1024;
    private static final int FIRST_CAPACITY = 8 * 1024;

    private final RowEncoder encoder;
    private final PackageOutput output;
    private final int maxRows;
    private final long maxBytes;
    private final Supplier<List<Runnable>> packageWork;

    private JsonBuffer frame = new JsonBuffer(FIRST_CAPACITY);
    private int frameRows;
    private int rows;
    private int deletes;
    private long bytes;

    PackageBuilder(
            RowEncoder encoder,
            PackageOutput output,
            int maxRows,
            long maxBytes,
            Supplier<List<Runnable>> packageWork) {
        this.encoder = encoder;
        this.output = output;
        this.maxRows = maxRows;
        this.maxBytes = maxBytes;
        this.packageWork = packageWork;
    }

    /**
     * The row is encoded before the cut: only then is its size known, and its key known to differ from the checkpoint
     * that the cut makes.
     */
    void write(Change change, Row row, int changedAt) {
        int start = frame.size();
        encoder.encode(change, row, changedAt, frame);
        int length = frame.size() - start;
        boolean packageIsFull = rows > 0 && (rows >= maxRows || bytes + length > maxBytes);
        if (frameRows > 0 && (packageIsFull || frame.size() > FRAME_BYTES)) {
            // Sized by the package, not by its last frame: a buffer that has to grow may become a humongous object.
            JsonBuffer next = new JsonBuffer(Math.max(length, (int) Math.min(2 * bytes, FRAME_CAPACITY)));
            next.put(frame.array(), start, length);
            frame.truncate(start);
            swapFrame(next);
        }
        if (packageIsFull) {
            seal();
        }
        frameRows++;
        rows++;
        bytes += length;
        if (change == Change.DELETE) {
            deletes++;
        }
        if (length > FRAME_BYTES) {
            // Else the next huge row would be encoded behind this one, and both be copied.
            swapFrame(new JsonBuffer(FIRST_CAPACITY));
        }
    }

    void finish() {
        if (frameRows > 0) {
            swapFrame(new JsonBuffer(0));
        }
        if (rows > 0) {
            seal();
        }
        output.drain();
    }

    private void swapFrame(JsonBuffer next) {
        Frame full = Frame.ofLines(frame.array(), frame.size(), frameRows);
        output.add(full);
        full.release();
        frame = next;
        frameRows = 0;
    }

    private void seal() {
        output.seal(new PackageTally(rows, deletes, bytes), packageWork.get());
        rows = 0;
        deletes = 0;
        bytes = 0;
    }
}
