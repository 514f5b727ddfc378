/** The formats that stored NDJSON is turned into when it is read: CSV and Parquet. */
@NullMarked
package dev.tidemark.format;

import org.jspecify.annotations.NullMarked;
