/** Staging areas, whose rows wait for an ETL cycle. */
@NullMarked
package dev.tidemark.target.staging;

import org.jspecify.annotations.NullMarked;
