/** The web pages for the person on call. */
@NullMarked
package dev.tidemark.monitor;

import org.jspecify.annotations.NullMarked;
