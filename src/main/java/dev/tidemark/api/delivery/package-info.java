/** Rows over HTTP: delta, rows, packages and recovery. */
@NullMarked
package dev.tidemark.api.delivery;

import org.jspecify.annotations.NullMarked;
