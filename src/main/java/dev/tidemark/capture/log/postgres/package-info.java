/** Log capture in PostgreSQL: a journal of what pgoutput sends, read between two snapshots. See docs/log-capture.md. */
@NullMarked
package dev.tidemark.capture.log.postgres;

import org.jspecify.annotations.NullMarked;
