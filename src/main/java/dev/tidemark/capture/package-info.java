/** What changed between two positions. Each delta method is one {@link dev.tidemark.capture.Capture}. */
@NullMarked
package dev.tidemark.capture;

import org.jspecify.annotations.NullMarked;
