/** Staging areas, whose rows wait for an ETL cycle. */
@NullMarked
package dev.tidemark.sink.postgres.staging;

import org.jspecify.annotations.NullMarked;
