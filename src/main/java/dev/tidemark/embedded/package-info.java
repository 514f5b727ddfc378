/** The built-in PostgreSQL and its demo shop, for a service that was given no state database. */
@NullMarked
package dev.tidemark.embedded;

import org.jspecify.annotations.NullMarked;
