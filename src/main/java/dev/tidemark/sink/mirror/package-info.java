/** Mirrors an entity in one table. */
@NullMarked
package dev.tidemark.sink.mirror;

import org.jspecify.annotations.NullMarked;
