/** Tidemark: what changed since you last asked, deletes included. */
@NullMarked
package dev.tidemark;

import org.jspecify.annotations.NullMarked;
