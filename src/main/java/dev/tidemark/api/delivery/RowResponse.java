package dev.tidemark.api.delivery;

import dev.tidemark.engine.execution.DirectReader;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.format.RowFormat;
import dev.tidemark.format.RowWriter;
import dev.tidemark.format.WorkAhead;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.LargeRows;
import dev.tidemark.rows.Lines;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.store.spill.Frame;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** One answer that carries rows: its headers, then its lines in the format and coding that the client asked for. */
final class RowResponse implements DirectReader, AutoCloseable {
    /** Tomcat makes a chunk of each buffer, which by default is 8 kB. */
    private static final int BUFFER_BYTES = 32 * 1024;

    private final HttpServletResponse response;
    private final Representation representation;
    private final boolean more;
    private final WorkAhead frames = new WorkAhead();
    private long run;
    private @Nullable Body body;
    private @Nullable RowWriter writer;

    RowResponse(HttpServletResponse response, Representation representation, boolean more) {
        this.response = response;
        this.representation = representation;
        this.more = more;
    }

    RowFormat format() {
        return representation.format();
    }

    @Override
    public void begin(RunView source) throws IOException {
        run = source.number();
        RowSchema stored = Objects.requireNonNull(source.schema());
        RowSchema schema = representation.offsets() ? OffsetFields.addTo(stored) : stored;
        representation.describe(response, source.entity() + "-" + run);
        response.setHeader("Tidemark-Run", Long.toString(run));
        response.setHeader("Tidemark-Run-Type", source.type().name());
        response.setHeader("Tidemark-Replace", Boolean.toString(source.replace()));
        response.setHeader("Tidemark-More", Boolean.toString(more));
        response.setHeader(HttpHeaders.LINK, "<" + source.path() + "/ack>; rel=\"ack\"");
        response.setBufferSize(BUFFER_BYTES);
        body = new Body(response.getOutputStream(), representation.coding());
        writer = representation.format().open(schema, body);
    }

    @Override
    public void write(int packageNumber, byte[] lines, int length) throws IOException {
        write(lines, 0, length, new Offset(packageNumber, 0));
    }

    /**
     * @param before the offset of the row before the frame's first
     * @param skipped how many of the frame's rows the client has already
     */
    void write(Frame frame, Offset before, int skipped) throws IOException {
        Body out = Objects.requireNonNull(body);
        if (skipped == 0
                && out.takesFrames()
                && representation.format() == RowFormat.NDJSON
                && !representation.offsets()) {
            frames.drain();
            out.writeFrame(frame.zstd());
            return;
        }
        Offset held = new Offset(before.packageNumber(), before.record() + skipped);
        WorkAhead.Use send = lines -> write(lines, Lines.skip(lines, 0, skipped), frame.bytes(), held);
        // A large row must be gone when its turn ends, which is when this returns.
        if (frame.bytes() > LargeRows.THRESHOLD || frame.hasLines()) {
            frames.drain();
            send.accept(frame.lines());
        } else {
            frame.retain();
            frames.add(frame::lines, lines -> {
                send.accept(lines);
                frame.release();
            });
        }
    }

    /** Writes the frames that are still being decompressed. */
    void endPackage() throws IOException {
        frames.drain();
    }

    void flush() throws IOException {
        Objects.requireNonNull(body).flush();
    }

    @Override
    public void finish() throws IOException {
        Objects.requireNonNull(writer).finish();
        Objects.requireNonNull(body).finish();
    }

    @Override
    public void close() throws IOException {
        frames.close();
        if (writer != null) {
            writer.close();
        }
        if (body != null) {
            body.close();
        }
    }

    private void write(byte[] lines, int from, int to, Offset before) throws IOException {
        RowWriter out = Objects.requireNonNull(writer);
        if (representation.offsets()) {
            JsonBuffer numbered = OffsetFields.addTo(lines, from, to, run, before);
            out.write(numbered.array(), 0, numbered.size());
        } else {
            out.write(lines, from, to - from);
        }
    }
}
