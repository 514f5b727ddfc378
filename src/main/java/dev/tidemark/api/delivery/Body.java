package dev.tidemark.api.delivery;

import dev.tidemark.rows.Compression;
import dev.tidemark.rows.LargeRows;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** A response's bytes in one content coding. Only {@link #finish} writes what an encoder holds back. */
final class Body extends OutputStream {

    private final Gate wire;
    private final Representation.Coding coding;
    private @Nullable OutputStream encoder;
    private boolean hasBytes;

    Body(OutputStream response, Representation.Coding coding) {
        wire = new Gate(response);
        this.coding = coding;
    }

    /** Whether {@link #writeFrame} may be used. */
    boolean takesFrames() {
        return coding == Representation.Coding.ZSTD;
    }

    /** Sends a stored zstd frame as it is. */
    void writeFrame(byte[] zstd) throws IOException {
        endEncoder();
        wire.write(zstd);
        hasBytes = true;
    }

    @Override
    public void write(int one) throws IOException {
        encoder().write(one);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        encoder().write(bytes, offset, length);
    }

    /** Sends what has been written, without changing the bytes that an encoder makes. */
    @Override
    public void flush() throws IOException {
        if (encoder != null) {
            encoder.flush();
        }
        wire.flush();
    }

    void finish() throws IOException {
        if (!hasBytes) {
            // No rows still need a valid, empty stream.
            encoder().write(new byte[0]);
        }
        endEncoder();
        wire.flush();
    }

    /** Frees what the encoder holds. Whatever it still writes goes nowhere. */
    @Override
    public void close() throws IOException {
        wire.shut();
        endEncoder();
    }

    private OutputStream encoder() throws IOException {
        if (encoder == null) {
            hasBytes = true;
            encoder = switch (coding) {
                case IDENTITY -> wire;
                case ZSTD -> new BlockEncoder(wire, Compression::compress);
                case GZIP -> new GzipEncoder(wire);
            };
        }
        return encoder;
    }

    private void endEncoder() throws IOException {
        OutputStream open = encoder;
        encoder = null;
        if (open != null) {
            open.close();
        }
    }

    /** Keeps an encoder from closing the response, which would end it in good order. */
    private static final class Gate extends OutputStream {
        private static final int SLICE_BYTES = 64 * 1024;

        private OutputStream out;

        Gate(OutputStream out) {
            this.out = out;
        }

        void shut() {
            out = OutputStream.nullOutputStream();
        }

        @Override
        public void write(int one) throws IOException {
            out.write(one);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            for (int done = 0; done < length; done += SLICE_BYTES) {
                LargeRows.giveWayIfSlow();
                out.write(bytes, offset + done, Math.min(SLICE_BYTES, length - done));
            }
        }

        @Override
        public void flush() throws IOException {
            out.flush();
        }
    }
}
