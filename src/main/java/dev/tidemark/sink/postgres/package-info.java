/** Talks to a target database: transactions, names, column types, tables and errors. */
@NullMarked
package dev.tidemark.sink.postgres;

import org.jspecify.annotations.NullMarked;
