package dev.tidemark.rows;

import com.github.luben.zstd.EndDirective;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/**
 * zstd through buffers outside the heap. Given an array, the library blocks the collector while it works, and with many
 * threads Java 17 then reports a full heap that is not full (JDK-8192647).
 */
public final class Compression {
    private static final int LEVEL = 1;

    /** A table of 16 kB stays in the processor's first cache. Rows repeat what is near, so it finds as much as a larger one. */
    private static final int HASH_LOG = 12;

    /** An ordinary frame fits into one buffer, so zstd takes it in one step. */
    private static final int BUFFER_BYTES = 512 * 1024;

    private static final Semaphore PROCESSORS =
            new Semaphore(Runtime.getRuntime().availableProcessors() + 1);
    private static final Deque<Compression> IDLE = new LinkedBlockingDeque<>();

    private final ZstdCompressCtx compressor =
            new ZstdCompressCtx().setLevel(LEVEL).setHashLog(HASH_LOG);
    private final ZstdDecompressCtx decompressor = new ZstdDecompressCtx();
    private final ByteBuffer in = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final ByteBuffer out = ByteBuffer.allocateDirect((int) Zstd.compressBound(BUFFER_BYTES));

    private Compression() {}

    /** Compresses the bytes into one zstd frame. */
    public static byte[] compress(byte[] plain, int length) {
        return withOne(one -> one.pack(plain, length));
    }

    public static byte[] decompress(byte[] zstd, int length) {
        return decompress(zstd, new byte[length], length);
    }

    /** Fills the first {@code length} bytes of the array, and returns it. */
    public static byte[] decompress(byte[] zstd, byte[] into, int length) {
        return withOne(one -> one.unpack(zstd, into, length));
    }

    /** A compressor that has failed is in the middle of a frame, so it is not used again. */
    private static byte[] withOne(Function<Compression, byte[]> work) {
        PROCESSORS.acquireUninterruptibly();
        try {
            Compression one = Objects.requireNonNullElseGet(IDLE.poll(), Compression::new);
            byte[] result = work.apply(one);
            IDLE.push(one);
            return result;
        } finally {
            PROCESSORS.release();
        }
    }

    private byte[] pack(byte[] plain, int length) {
        List<byte[]> pieces = new ArrayList<>();
        in.limit(0);
        int taken = 0;
        boolean ended = false;
        while (!ended) {
            taken += refill(plain, taken, length);
            EndDirective directive = taken == length ? EndDirective.END : EndDirective.CONTINUE;
            ended = compressor.compressDirectByteBufferStream(out.clear(), in, directive) && taken == length;
            byte[] piece = new byte[out.flip().remaining()];
            out.get(piece);
            pieces.add(piece);
        }
        return pieces.size() == 1 ? pieces.get(0) : joined(pieces);
    }

    private byte[] unpack(byte[] zstd, byte[] into, int length) {
        ByteBuffer plain = ByteBuffer.wrap(into, 0, length);
        in.limit(0);
        int taken = 0;
        boolean ended = false;
        while (!ended) {
            taken += refill(zstd, taken, zstd.length);
            ended = decompressor.decompressDirectByteBufferStream(out.clear(), in);
            plain.put(out.flip());
        }
        if (plain.hasRemaining()) {
            throw new IllegalStateException("A frame is shorter than its stated size");
        }
        return into;
    }

    /** Refills the input buffer if it is empty, and returns how many bytes that took. */
    private int refill(byte[] source, int from, int to) {
        if (in.hasRemaining()) {
            return 0;
        }
        return in.clear()
                .put(source, from, Math.min(BUFFER_BYTES, to - from))
                .flip()
                .remaining();
    }

    private static byte[] joined(List<byte[]> pieces) {
        ByteBuffer whole = ByteBuffer.allocate(
                pieces.stream().mapToInt(piece -> piece.length).sum());
        pieces.forEach(whole::put);
        return whole.array();
    }
}
