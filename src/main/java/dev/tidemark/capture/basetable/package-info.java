/** The tables under a view or query, and how a change in each leads to the entity's keys. */
@NullMarked
package dev.tidemark.capture.basetable;

import org.jspecify.annotations.NullMarked;
