/** Reads PostgreSQL: its catalogue, its SQL spelling, snapshots and binary COPY. */
@NullMarked
package dev.tidemark.source.postgres;

import org.jspecify.annotations.NullMarked;
