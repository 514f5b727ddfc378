/** What log capture is like in every database: one reader for each connection, which fills a journal. */
@NullMarked
package dev.tidemark.capture.log;

import org.jspecify.annotations.NullMarked;
