/** Which tables a replication takes, and how each is read and named. */
@NullMarked
package dev.tidemark.replication.plan;

import org.jspecify.annotations.NullMarked;
