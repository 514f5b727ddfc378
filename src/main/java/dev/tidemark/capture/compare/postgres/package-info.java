/** What lets a comparison leave PostgreSQL's unchanged rows unread. None of it needs a privilege beyond SELECT. */
@NullMarked
package dev.tidemark.capture.compare.postgres;

import org.jspecify.annotations.NullMarked;
