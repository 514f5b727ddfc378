/** Reads the rows of a planned range, or all rows for a comparison. */
@NullMarked
package dev.tidemark.capture.pointer.read;

import org.jspecify.annotations.NullMarked;
