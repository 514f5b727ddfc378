/** The formats that stored NDJSON is turned into when it is read: CSV, Parquet, COPY and deflate. */
@NullMarked
package dev.tidemark.format;

import org.jspecify.annotations.NullMarked;
