package dev.tidemark.api.delivery;

import dev.tidemark.format.WorkAhead;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.function.BiFunction;

/** Compresses blocks of a fixed size side by side, and writes them in their order. Closing it leaves the wire open. */
class BlockEncoder extends OutputStream {
    private static final int BLOCK_BYTES = 256 * 1024;

    private final OutputStream wire;
    private final BiFunction<byte[], Integer, byte[]> compressor;
    private final WorkAhead blocks = new WorkAhead();
    private byte[] block = {};
    private int size;

    /** @param compressor takes an array, and the number of its bytes that count */
    BlockEncoder(OutputStream wire, BiFunction<byte[], Integer, byte[]> compressor) {
        this.wire = wire;
        this.compressor = compressor;
    }

    @Override
    public void write(int one) throws IOException {
        write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            if (size == BLOCK_BYTES) {
                byte[] full = block;
                block = new byte[BLOCK_BYTES];
                size = 0;
                blocks.add(() -> compressor.apply(full, BLOCK_BYTES), wire::write);
            }
            int count = Math.min(length - done, BLOCK_BYTES - size);
            if (size + count > block.length) {
                // Most answers are far smaller than a block.
                block = Arrays.copyOf(block, Math.min(2 * (size + count), BLOCK_BYTES));
            }
            System.arraycopy(bytes, offset + done, block, size, count);
            size += count;
            done += count;
        }
    }

    /** Writes the full blocks. The open one stays, so that the bytes do not depend on when this is called. */
    @Override
    public void flush() throws IOException {
        blocks.drain();
    }

    @Override
    public void close() throws IOException {
        try (blocks) {
            byte[] last = compressor.apply(block, size);
            blocks.drain();
            wire.write(last);
        }
    }
}
