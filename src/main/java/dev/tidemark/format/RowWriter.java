package dev.tidemark.format;

import java.io.IOException;

/** Turns NDJSON into one file of another format, in bounded memory. The same lines give the same bytes. */
public interface RowWriter extends AutoCloseable {

    /** Takes whole lines of compact JSON, as {@link dev.tidemark.rows.RowSchema} describes them. */
    void write(byte[] ndjson, int offset, int length) throws IOException;

    /** Writes what is held back, and the trailer. The stream stays open. */
    void finish() throws IOException;

    /** Frees resources and writes nothing, so that a file which was not finished never looks whole. */
    @Override
    void close();
}
