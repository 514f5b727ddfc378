/** Mirrors an entity in one table. */
@NullMarked
package dev.tidemark.target.table;

import org.jspecify.annotations.NullMarked;
