/** Immutable, checksummed, compressed packages. {@code docs/stored-formats.md} specifies them. */
@NullMarked
package dev.tidemark.store.spill;

import org.jspecify.annotations.NullMarked;
