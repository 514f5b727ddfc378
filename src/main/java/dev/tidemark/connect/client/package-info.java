/** The connector's client of the service's HTTP API. */
@NullMarked
package dev.tidemark.connect.client;

import org.jspecify.annotations.NullMarked;
