/** Fixes the range that a run reads, and the watermark that it leaves. */
@NullMarked
package dev.tidemark.capture.pointer.plan;

import org.jspecify.annotations.NullMarked;
