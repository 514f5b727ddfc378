/** The web pages: the monitor for the person on call, and Swagger UI. */
@NullMarked
package dev.tidemark.observability.monitor;

import org.jspecify.annotations.NullMarked;
