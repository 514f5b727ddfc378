/** Applies the replications, entities, subscriptions and targets that the settings declare. */
@NullMarked
package dev.tidemark.declaration;

import org.jspecify.annotations.NullMarked;
