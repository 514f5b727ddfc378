/** Watermarks, the scales that they lie on, and how users write them. */
@NullMarked
package dev.tidemark.capture.pointer.watermark;

import org.jspecify.annotations.NullMarked;
