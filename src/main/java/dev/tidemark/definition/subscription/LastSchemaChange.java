package dev.tidemark.definition.subscription;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;

/**
 * The most recent change of a subscription's columns.
 */
public record LastSchemaChange(
        @Schema(description = "The first run that had the new columns")
        long run,

        @Schema(description = "When the change was noticed") Instant at,

        @Schema(description = "One sentence for each column that is new, gone or of another type")
        List<String> changes) {}
