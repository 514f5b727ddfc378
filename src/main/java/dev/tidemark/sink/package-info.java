/** Gives subscriptions their targets, and applies runs to them through the {@link dev.tidemark.sink.Sink} interface. */
@NullMarked
package dev.tidemark.sink;

import org.jspecify.annotations.NullMarked;
