/** Heals a subscription that may have missed changes, or stops it where a load is no cure. */
@NullMarked
package dev.tidemark.engine.recovery;

import org.jspecify.annotations.NullMarked;
