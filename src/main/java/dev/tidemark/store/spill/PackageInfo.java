package dev.tidemark.store.spill;

import io.swagger.v3.oas.annotations.media.Schema;

/** Size and checksum are those of the package's NDJSON. */
public record PackageInfo(
        @Schema(description = "The package's number, from 1 in each run")
        int number,

        @Schema(description = "Its records, deletes included")
        int rows,

        @Schema(description = "The size of its NDJSON") long bytes,
        @Schema(description = "The checksum of its NDJSON") String checksum) {}
