/** The method NONE: whole reads, and no deltas. */
@NullMarked
package dev.tidemark.capture.full;

import org.jspecify.annotations.NullMarked;
