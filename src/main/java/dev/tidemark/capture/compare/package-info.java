/** The ledger of what a reader holds, and its comparison with the source: alone as COMPARE, or behind any capture. */
@NullMarked
package dev.tidemark.capture.compare;

import org.jspecify.annotations.NullMarked;
