/** Reads pgoutput into a journal. */
@NullMarked
package dev.tidemark.capture.log.postgres.stream;

import org.jspecify.annotations.NullMarked;
