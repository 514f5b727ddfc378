/** How far a subscription has read, and whether the logs hold every change since. */
@NullMarked
package dev.tidemark.capture.trigger.postgres.position;

import org.jspecify.annotations.NullMarked;
