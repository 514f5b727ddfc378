/** What the tests share: a PostgreSQL server, the running service and a client for it. */
@NullMarked
package dev.tidemark.support;

import org.jspecify.annotations.NullMarked;
