/** Pointers on any database that has a JDBC driver. */
@NullMarked
package dev.tidemark.capture.pointer.standard;

import org.jspecify.annotations.NullMarked;
