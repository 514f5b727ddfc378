/** COMPARE and RECONCILE. */
@NullMarked
package dev.tidemark.capture.compare;

import org.jspecify.annotations.NullMarked;
