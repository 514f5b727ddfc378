/** Reads and writes the data files and delete files of an Iceberg table. */
@NullMarked
package dev.tidemark.sink.iceberg.files;

import org.jspecify.annotations.NullMarked;
