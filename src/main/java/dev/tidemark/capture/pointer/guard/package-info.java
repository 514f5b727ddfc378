/** Holds a watermark back until the transactions that may still commit below it have ended. */
@NullMarked
package dev.tidemark.capture.pointer.guard;

import org.jspecify.annotations.NullMarked;
