/** What pointers need from PostgreSQL beyond reading. None of it needs a privilege beyond SELECT. */
@NullMarked
package dev.tidemark.capture.pointer.postgres;

import org.jspecify.annotations.NullMarked;
