package dev.tidemark.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a DELETE, which is repeatable.
 *
 * @param pending what is still to be removed, and why
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Dropped(DropResult result, @Nullable String pending) {

    public enum DropResult {
        DROPPED,
        NOT_FOUND
    }

    public static Dropped of(boolean existed) {
        return new Dropped(existed ? DropResult.DROPPED : DropResult.NOT_FOUND, null);
    }
}
