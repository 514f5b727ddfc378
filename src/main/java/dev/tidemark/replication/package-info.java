/** Copies many tables of one source as of one instant. Each table is an entity and a subscription that its replication owns. */
@NullMarked
package dev.tidemark.replication;

import org.jspecify.annotations.NullMarked;
