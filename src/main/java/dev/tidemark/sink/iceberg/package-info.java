/** Keeps Apache Iceberg tables up to date. */
@NullMarked
package dev.tidemark.sink.iceberg;

import org.jspecify.annotations.NullMarked;
