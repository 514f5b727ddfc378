/** Who calls, and what each caller may do. */
@NullMarked
package dev.tidemark.api.security;

import org.jspecify.annotations.NullMarked;
