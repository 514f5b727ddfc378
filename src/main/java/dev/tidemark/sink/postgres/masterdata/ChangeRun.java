package dev.tidemark.sink.postgres.masterdata;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;

/** One activation of modified master data. */
public record ChangeRun(
        @Schema(description = "The change run's number") long id,

        @Schema(description = "The connection whose tables it changed")
        String connection,

        @Schema(description = "When the changes became active")
        Instant activatedAt,

        @Schema(description = "The characteristics that it was asked to activate")
        List<String> characteristics,

        @Schema(description = "What it activated in each") List<MasterDataChanges> changes) {}
