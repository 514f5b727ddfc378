/** The one way to read a database over JDBC. A {@link dev.tidemark.source.jdbc.Dialect} holds what differs. */
@NullMarked
package dev.tidemark.source.jdbc;

import org.jspecify.annotations.NullMarked;
