/** The kinds of pointer column: how each is filtered by a span of watermarks, and how its values are read. */
@NullMarked
package dev.tidemark.capture.pointer.column;

import org.jspecify.annotations.NullMarked;
