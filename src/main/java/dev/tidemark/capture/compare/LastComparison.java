package dev.tidemark.capture.compare;

import java.time.Instant;

/**
 * When a subscription was last compared with its source, and what that added to the run.
 *
 * @param at when the comparison began
 */
public record LastComparison(Instant at, long run, long upserts, long deletes, long millis) {}
