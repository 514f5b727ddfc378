/** The PostgreSQL sink, with what its kinds of table share: transactions, names, types, bookmarks and errors. */
@NullMarked
package dev.tidemark.sink.postgres;

import org.jspecify.annotations.NullMarked;
