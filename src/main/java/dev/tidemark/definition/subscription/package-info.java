/** Who reads what, and how far. */
@NullMarked
package dev.tidemark.definition.subscription;

import org.jspecify.annotations.NullMarked;
