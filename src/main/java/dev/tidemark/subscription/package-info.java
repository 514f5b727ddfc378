/** Who reads what, and how far. */
@NullMarked
package dev.tidemark.subscription;

import org.jspecify.annotations.NullMarked;
