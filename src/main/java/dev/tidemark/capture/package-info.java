/** What changed between two positions. Each delta method is one {@link dev.tidemark.capture.CaptureProvider}. */
@NullMarked
package dev.tidemark.capture;

import org.jspecify.annotations.NullMarked;
