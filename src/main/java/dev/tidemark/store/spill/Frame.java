package dev.tidemark.store.spill;

import dev.tidemark.rows.BufferPool;
import dev.tidemark.rows.Compression;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Whole NDJSON lines of one package, plain and compressed. It starts with one form, and makes the other once, when asked.
 * Its maker holds it at first, and its lines go back to the {@link BufferPool} when the last holder releases it.
 */
public final class Frame {
    private static final String RELEASED = "The last holder has released this frame";

    private final int rows;
    private final int bytes;
    private final AtomicInteger holders = new AtomicInteger(1);
    private byte @Nullable [] zstd;
    private byte @Nullable [] lines;

    private Frame(int rows, int bytes, byte @Nullable [] zstd, byte @Nullable [] lines) {
        this.rows = rows;
        this.bytes = bytes;
        this.zstd = zstd;
        this.lines = lines;
    }

    /** Takes a package's frames in order. To use a frame after it has returned, it must {@link #retain} it. */
    public interface Reader {
        void accept(Frame frame) throws IOException;
    }

    /** The array then belongs to the frame. */
    public static Frame ofLines(byte[] lines, int bytes, int rows) {
        return new Frame(rows, bytes, null, lines);
    }

    static Frame ofZstd(byte[] zstd, int bytes, int rows) {
        return new Frame(rows, bytes, zstd, null);
    }

    public int rows() {
        return rows;
    }

    /** The size of the lines. */
    public int bytes() {
        return bytes;
    }

    /** One zstd frame. Frames in a row are a valid zstd stream. */
    public synchronized byte[] zstd() {
        if (zstd == null) {
            zstd = Compression.compress(Objects.requireNonNull(lines), bytes);
        }
        return zstd;
    }

    /** Whether {@link #lines()} costs nothing. */
    public synchronized boolean hasLines() {
        return lines != null;
    }

    /** Valid up to {@link #bytes()}, and while the caller holds the frame. Others read the same array. */
    public synchronized byte[] lines() {
        if (lines == null) {
            lines = Compression.decompress(Objects.requireNonNull(zstd), BufferPool.SHARED.take(bytes), bytes);
        }
        return lines;
    }

    public void retain() {
        Assert.state(holders.getAndIncrement() > 0, RELEASED);
    }

    public void release() {
        int left = holders.decrementAndGet();
        Assert.state(left >= 0, RELEASED);
        if (left == 0) {
            dropLines();
        }
    }

    synchronized int heldBytes() {
        return (zstd == null ? 0 : zstd.length) + (lines == null ? 0 : lines.length);
    }

    private synchronized void dropLines() {
        if (lines != null) {
            BufferPool.SHARED.giveBack(lines);
            lines = null;
        }
    }
}
