/** How each subscription is doing, from the state database alone. */
@NullMarked
package dev.tidemark.standing;

import org.jspecify.annotations.NullMarked;
