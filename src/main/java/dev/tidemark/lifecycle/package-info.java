/** A subscription's REST face: register, show, pause, reinit, drop. */
@NullMarked
package dev.tidemark.lifecycle;

import org.jspecify.annotations.NullMarked;
