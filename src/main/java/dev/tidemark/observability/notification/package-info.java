/** Tells a webhook when a subscription fails, stops, heals, recovers or changes its schema. */
@NullMarked
package dev.tidemark.observability.notification;

import org.jspecify.annotations.NullMarked;
