package dev.tidemark.api.delivery;

import dev.tidemark.format.Deflate;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;

/** One gzip member of RFC 1952 around the blocks, since some clients stop behind the first member. */
final class GzipEncoder extends BlockEncoder {
    /** The magic number and the method deflate, with no name, no time and no known system. */
    private static final byte[] HEADER = {0x1f, (byte) 0x8b, 8, 0, 0, 0, 0, 0, 0, (byte) 0xff};

    private final OutputStream wire;
    private final CRC32 checksum = new CRC32();
    private long length;

    GzipEncoder(OutputStream wire) throws IOException {
        super(wire, Deflate::block);
        this.wire = wire;
        wire.write(HEADER);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
        checksum.update(bytes, offset, count);
        length += count;
        super.write(bytes, offset, count);
    }

    @Override
    public void close() throws IOException {
        super.close();
        wire.write(Deflate.lastBlock());
        wire.write(ByteBuffer.allocate(2 * Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt((int) checksum.getValue())
                .putInt((int) length)
                .array());
    }
}
