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

        @Schema(description = "The statement that gives it") String grant) {

    /** For a message, which has no room for a statement of many lines. */
    public String remedy() {
        return grant.contains("\n") ? "the statement for " + privilege + " in the entity's authorization" : grant;
    }
}
