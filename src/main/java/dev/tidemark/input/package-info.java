/** Names, times and durations as users type them. */
@NullMarked
package dev.tidemark.input;

import org.jspecify.annotations.NullMarked;
