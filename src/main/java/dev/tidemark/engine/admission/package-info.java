/** Decides which run answers a request: an earlier one, or a new one. */
@NullMarked
package dev.tidemark.engine.admission;

import org.jspecify.annotations.NullMarked;
