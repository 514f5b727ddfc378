package dev.tidemark.source.postgres;

import dev.tidemark.rows.JsonBuffer;

/**
 * Writes one column's values, in PostgreSQL's binary form, as JSON, and makes no object for one. One thread uses it.
 * With a writer for each type, the JIT compiles small methods early, and need not begin again for another table.
 */
interface ValueWriter {
    void write(byte[] in, int at, int length, JsonBuffer out);
}
