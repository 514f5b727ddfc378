/** Registers, changes, pauses and drops subscriptions. */
@NullMarked
package dev.tidemark.engine.lifecycle;

import org.jspecify.annotations.NullMarked;
