/** The formats that stored NDJSON is turned into when it is read: CSV and Parquet. */
@NullMarked
package dev.tidemark.rows.format;

import org.jspecify.annotations.NullMarked;
