/** Rows over HTTP: delta, rows, packages and recovery. */
@NullMarked
package dev.tidemark.delivery;

import org.jspecify.annotations.NullMarked;
