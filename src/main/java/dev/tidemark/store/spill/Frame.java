package dev.tidemark.store.spill;

import dev.tidemark.rows.Compression;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Whole NDJSON lines of one package, checked against their checksum. */
public final class Frame {
    private final int rows;
    private final int bytes;
    private final byte[] zstd;
    private final byte @Nullable [] lines;

    /** @param lines null if they must be decompressed */
    Frame(int rows, int bytes, byte[] zstd, byte @Nullable [] lines) {
        this.lines = lines;
        this.rows = rows;
        this.bytes = bytes;
        this.zstd = zstd;
    }

    /** Takes a package's frames in order. */
    public interface Reader {
        void accept(Frame frame) throws IOException;
    }

    public int rows() {
        return rows;
    }

    /** One zstd frame. Frames in a row are a valid zstd stream. */
    public byte[] zstd() {
        return zstd;
    }

    /** The size of the lines. */
    public int bytes() {
        return bytes;
    }

    /** Whether {@link #lines()} costs nothing. */
    public boolean hasLines() {
        return lines != null;
    }

    /** Valid up to {@link #bytes()}. May decompress at each call. */
    public byte[] lines() {
        return lines == null ? Compression.decompress(zstd, bytes) : lines;
    }

    int heldBytes() {
        return zstd.length + (lines == null ? 0 : lines.length);
    }
}
