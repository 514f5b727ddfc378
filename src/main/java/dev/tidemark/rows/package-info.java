/** Column types, and rows as the NDJSON that packages hold. */
@NullMarked
package dev.tidemark.rows;

import org.jspecify.annotations.NullMarked;
