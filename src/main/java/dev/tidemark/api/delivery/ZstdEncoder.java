package dev.tidemark.api.delivery;

import dev.tidemark.rows.Compression;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Writes zstd frames one after the other, which is a valid stream. Closing it leaves the wire open. */
final class ZstdEncoder extends OutputStream {
    private static final int FRAME_BYTES = 256 * 1024;

    private final OutputStream wire;
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();

    ZstdEncoder(OutputStream wire) {
        this.wire = wire;
    }

    @Override
    public void write(int one) throws IOException {
        write(new byte[] {(byte) one});
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            if (pending.size() == FRAME_BYTES) {
                writeFrame();
            }
            int count = Math.min(length - done, FRAME_BYTES - pending.size());
            pending.write(bytes, offset + done, count);
            done += count;
        }
    }

    @Override
    public void close() throws IOException {
        writeFrame();
    }

    private void writeFrame() throws IOException {
        wire.write(Compression.compress(pending.toByteArray(), pending.size()));
        pending.reset();
    }
}
