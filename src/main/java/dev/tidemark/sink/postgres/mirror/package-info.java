/** Mirrors an entity in one table. */
@NullMarked
package dev.tidemark.sink.postgres.mirror;

import org.jspecify.annotations.NullMarked;
