/** The manual of this build, as web pages. */
@NullMarked
package dev.tidemark.api.manual;

import org.jspecify.annotations.NullMarked;
