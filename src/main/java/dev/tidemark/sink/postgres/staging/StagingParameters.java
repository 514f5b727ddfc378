package dev.tidemark.sink.postgres.staging;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.time.Instant;

/** The window of one source connection of an area, by that source's clock. */
@Schema(name = "StagingParameters")
public record StagingParameters(
        @Schema(description = "The source connection whose clock the times are of")
        String connection,

        @Schema(description = "The number of the newest cycle")
        int extractionCount,

        @Schema(description = "The window's end, included: when the cycle's replication ended")
        Instant timeCutOff,

        @Schema(description = "The window's start, excluded: the cut-off of the last completed cycle")
        Instant timeCutOffPrev) {

    @JsonProperty
    @Schema(description = "The window's length, as an ISO 8601 duration")
    public Duration timeWindow() {
        return Duration.between(timeCutOffPrev, timeCutOff);
    }
}
