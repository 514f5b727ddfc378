package dev.tidemark.api.delivery;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** The fastest gzip, through buffers outside the heap for the reason that {@code rows.Compression} gives. */
final class GzipEncoder extends GZIPOutputStream {
    private static final int BUFFER_BYTES = 32 * 1024;

    private final ByteBuffer plain = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final ByteBuffer deflated = ByteBuffer.allocateDirect(BUFFER_BYTES);

    GzipEncoder(OutputStream out) throws IOException {
        super(out, BUFFER_BYTES);
        def.setLevel(Deflater.BEST_SPEED);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        crc.update(bytes, offset, length);
        for (int done = 0; done < length; done += BUFFER_BYTES) {
            def.setInput(plain.clear()
                    .put(bytes, offset + done, Math.min(BUFFER_BYTES, length - done))
                    .flip());
            while (!def.needsInput()) {
                int count = def.deflate(deflated.clear());
                deflated.get(0, buf, 0, count);
                out.write(buf, 0, count);
            }
        }
    }
}
