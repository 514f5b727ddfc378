/** COMPARE and RECONCILE: the source against a ledger of what the reader holds. */
@NullMarked
package dev.tidemark.capture.compare;

import org.jspecify.annotations.NullMarked;
