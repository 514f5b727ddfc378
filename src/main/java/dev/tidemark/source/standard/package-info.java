/** Reading from any database that has a JDBC driver. A few makers' databases have a small dialect of their own. */
@NullMarked
package dev.tidemark.source.standard;

import org.jspecify.annotations.NullMarked;
