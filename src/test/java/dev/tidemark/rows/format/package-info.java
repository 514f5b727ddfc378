/** CSV and Parquet, read back by PostgreSQL and DuckDB. */
@NullMarked
package dev.tidemark.rows.format;

import org.jspecify.annotations.NullMarked;
