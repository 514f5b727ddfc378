package dev.tidemark.sink;

import dev.tidemark.rows.RowSchema;
import java.io.IOException;

/** A table's rows as NDJSON, straight from the source. */
public interface LiveRows {
    /** Takes whole lines. */
    interface Batch {
        void accept(byte[] ndjson, int length) throws IOException;
    }

    RowSchema schema();

    void read(Batch batch) throws IOException;
}
