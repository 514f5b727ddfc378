/** What log capture keeps in a PostgreSQL server, a publication and a slot, and what it needs there. */
@NullMarked
package dev.tidemark.capture.log.postgres.server;

import org.jspecify.annotations.NullMarked;
