/** The connector's settings, and their validation against the service. */
@NullMarked
package dev.tidemark.connect.config;

import org.jspecify.annotations.NullMarked;
