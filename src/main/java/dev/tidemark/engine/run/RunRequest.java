package dev.tidemark.engine.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.capture.RunType;
import dev.tidemark.input.Json;
import dev.tidemark.input.Pointers;
import dev.tidemark.source.Filter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a caller asks of a run. Every field is optional; {@code columns} and {@code filters} are for FULL. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RunRequest(
        @Nullable RunType type,
        @Nullable Object until,
        @Nullable Integer packageRows,
        @Nullable Long packageBytes,
        @Nullable List<String> columns,
        @Nullable List<Filter> filters) {

    public static final RunRequest DELTA = new RunRequest(RunType.DELTA, null, null, null, null, null);

    public @Nullable String untilText() {
        return until == null ? null : Pointers.text("until", until);
    }

    /** Whether it asks for only some of the subscription's rows or columns. */
    public boolean isNarrowed() {
        return columns != null || filters != null;
    }

    /** Whether both ask for the same rows. */
    public boolean selectsSameRows(RunRequest other) {
        return Json.same(selection(), other.selection());
    }

    private List<@Nullable Object> selection() {
        return Arrays.asList(type, untilText(), columns, filters);
    }
}
