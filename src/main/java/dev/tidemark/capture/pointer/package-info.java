/** Deltas by a number, a day or a timestamp in the rows, with a guard against late commits. */
@NullMarked
package dev.tidemark.capture.pointer;

import org.jspecify.annotations.NullMarked;
