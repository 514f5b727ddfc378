/** Replications with their tables and runs, in the state database. */
@NullMarked
package dev.tidemark.replication.state;

import org.jspecify.annotations.NullMarked;
