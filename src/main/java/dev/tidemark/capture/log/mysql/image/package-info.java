/** Reads the rows in MySQL's binary log, and spells each value as a load does. */
@NullMarked
package dev.tidemark.capture.log.mysql.image;

import org.jspecify.annotations.NullMarked;
