package dev.tidemark.spill;

import com.github.luben.zstd.Zstd;
import java.io.IOException;

/** Whole NDJSON lines of one package, checked against their checksum. */
public final class Frame {
    private final int rows;
    private final int bytes;
    private final byte[] zstd;

    Frame(int rows, int bytes, byte[] zstd) {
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

    /** Decompresses at each call. */
    public byte[] lines() {
        return Zstd.decompress(zstd, bytes);
    }
}
