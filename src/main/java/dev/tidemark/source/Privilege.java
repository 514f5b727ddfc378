package dev.tidemark.source;

import io.swagger.v3.oas.annotations.media.Schema;

/**
 * One privilege that our role needs in a source.
 */
public record Privilege(
        @Schema(description = "The privilege, such as SELECT")
        String privilege,

        @Schema(description = "What it is needed on") String object,

        @Schema(description = "Whether the connection's role has it")
        boolean held,

        @Schema(description = "The statement that gives it") String grant) {}
