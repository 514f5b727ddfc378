/** Which subscription still needs which rows of a log, and the pruning of the rest. */
@NullMarked
package dev.tidemark.capture.trigger.postgres.retention;

import org.jspecify.annotations.NullMarked;
