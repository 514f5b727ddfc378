/** Turns a run's rows into Connect's keys, values, headers and offsets. */
@NullMarked
package dev.tidemark.connect.convert;

import org.jspecify.annotations.NullMarked;
