/** CSV and Parquet, read back by PostgreSQL and DuckDB. */
@NullMarked
package dev.tidemark.format;

import org.jspecify.annotations.NullMarked;
