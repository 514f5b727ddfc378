/** The one error type, with its stable codes. */
@NullMarked
package dev.tidemark.problem;

import org.jspecify.annotations.NullMarked;
