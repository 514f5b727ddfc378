/** What any change capture in PostgreSQL needs: snapshots as positions, and the rows of the changed keys. */
@NullMarked
package dev.tidemark.capture.postgres;

import org.jspecify.annotations.NullMarked;
