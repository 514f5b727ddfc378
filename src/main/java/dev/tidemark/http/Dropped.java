package dev.tidemark.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a DELETE, which is repeatable.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Dropped(
        @Schema(description = "Whether there was something to delete")
        DropResult result,

        @Schema(description = "What is still to be removed, and why") @Nullable
        String pending) {

    public enum DropResult {
        DROPPED,
        NOT_FOUND
    }

    public static Dropped of(boolean existed) {
        return new Dropped(existed ? DropResult.DROPPED : DropResult.NOT_FOUND, null);
    }
}
