/** Carries out a replication: sets up its tables, reads them at one instant, and applies them together. */
@NullMarked
package dev.tidemark.replication.work;

import org.jspecify.annotations.NullMarked;
