/** A connection of the kind ICEBERG: its storage, its catalog, and who may write to its tables. */
@NullMarked
package dev.tidemark.sink.iceberg.lake;

import org.jspecify.annotations.NullMarked;
