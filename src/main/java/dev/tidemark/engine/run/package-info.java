/** A run as it is stored: its status, its lease, and how it is confirmed or cancelled. */
@NullMarked
package dev.tidemark.engine.run;

import org.jspecify.annotations.NullMarked;
