package dev.tidemark.sink.postgres.staging;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.time.Instant;

/** The window of one source connection of an area, by that source's clock. */
@Schema(name = "StagingParameters")
public record StagingParameters(String connection, int extractionCount, Instant timeCutOff, Instant timeCutOffPrev) {

    @JsonProperty
    public Duration timeWindow() {
        return Duration.between(timeCutOffPrev, timeCutOff);
    }
}
