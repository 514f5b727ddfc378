/** How each subscription is doing, from the state database alone. */
@NullMarked
package dev.tidemark.observability.health;

import org.jspecify.annotations.NullMarked;
