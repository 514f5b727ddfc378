/** The Kafka Connect plugin: a client of the HTTP API, packaged on its own and free of the service's classes. */
@NullMarked
package dev.tidemark.connect;

import org.jspecify.annotations.NullMarked;
