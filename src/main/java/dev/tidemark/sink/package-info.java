/** The one way to apply a run to a PostgreSQL target, and the routes that give a subscription its target. */
@NullMarked
package dev.tidemark.sink;

import org.jspecify.annotations.NullMarked;
