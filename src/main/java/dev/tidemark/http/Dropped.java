package dev.tidemark.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a DELETE, which is repeatable.
 *
 * @param pending what is still to be removed, and why
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Dropped(Result result, @Nullable String pending) {

    public enum Result {
        DROPPED,
        NOT_FOUND
    }

    public static Dropped of(boolean existed) {
        return new Dropped(existed ? Result.DROPPED : Result.NOT_FOUND, null);
    }
}
