/** Who calls, and what each caller may do. */
@NullMarked
package dev.tidemark.security;

import org.jspecify.annotations.NullMarked;
