package dev.tidemark.capture.compare;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;

/**
 * When a subscription was last compared with its source, and what that added to the run.
 */
public record LastComparison(
        @Schema(description = "When the comparison began") Instant at,
        @Schema(description = "The run that compared") long run,

        @Schema(description = "The rows that it read from the source")
        long rowsRead,

        @Schema(description = "The new and changed rows that it added to the run")
        long upserts,

        @Schema(description = "The deletes that it added to the run")
        long deletes,

        @Schema(description = "How long it took, in milliseconds")
        long millis) {}
