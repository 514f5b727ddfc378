package dev.tidemark.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.media.Schema;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.servlet.support.ServletUriComponentsBuilder;
import org.springframework.web.util.UriUtils;

/** One page of a list. {@code next} is the address of the following page, or null on the last. */
public record Page<T>(
        @Schema(description = "The items of this page") List<T> items,

        @Schema(description = "The address of the following page, or null on the last")
        @JsonInclude(JsonInclude.Include.ALWAYS)
        @Nullable
        String next) {
    public static final String DEFAULT_LIMIT = "500";
    private static final int MAX_LIMIT = 5000;

    public static <T> Page<T> whole(List<T> items) {
        return new Page<>(items, null);
    }

    /** Checks the cursor of a list that is ordered by our own names. */
    public static String nameCursor(String after) {
        return after.isEmpty() ? after : Names.requireValid("after", after);
    }

    /** How many items to fetch for a page: one more than it shows, to learn whether another follows. */
    public static int fetchSize(int limit) {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw ProblemCode.INVALID_REQUEST.because("limit must be from 1 to " + MAX_LIMIT + ".");
        }
        return limit + 1;
    }

    /** The first {@code limit} items, linked to the current request with {@code after} set to the last one's cursor. */
    public static <T> Page<T> of(Stream<T> remaining, int limit, Function<T, Object> cursor) {
        List<T> fetched = remaining.limit(fetchSize(limit)).toList();
        if (fetched.size() <= limit) {
            return whole(fetched);
        }
        String after = UriUtils.encode(cursor.apply(fetched.get(limit - 1)).toString(), StandardCharsets.UTF_8);
        return new Page<>(
                fetched.subList(0, limit),
                ServletUriComponentsBuilder.fromCurrentRequest()
                        .replaceQueryParam("after", after)
                        .build()
                        .toUriString());
    }
}
