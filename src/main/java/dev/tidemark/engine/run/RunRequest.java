package dev.tidemark.engine.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.capture.RunType;
import dev.tidemark.input.Json;
import dev.tidemark.input.Pointers;
import dev.tidemark.source.Filter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a caller asks of a run. Every field is optional; {@code columns} and {@code filters} are for FULL. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RunRequest(
        @Schema(
                description = "DELTA by default. FULL reads all and REPEAT the last delta again, both moving no "
                        + "pointer; RECONCILE compares now")
        @Nullable
        RunType type,

        @Schema(description = "An upper bound for a watermark, in place of the clock or the largest value") @Nullable
        Object until,

        @Schema(description = "The most rows in a package; by default the subscription's") @Nullable
        Integer packageRows,

        @Schema(description = "The most bytes in a package; by default the subscription's") @Nullable
        Long packageBytes,

        @Schema(description = "For FULL: the columns to read") @Nullable
        List<String> columns,

        @Schema(description = "For FULL: conditions that a row must all meet") @Nullable
        List<Filter> filters) {

    public static final RunRequest DELTA = new RunRequest(RunType.DELTA, null, null, null, null, null);

    public @Nullable String untilText() {
        return until == null ? null : Pointers.text("until", until);
    }

    /** Whether it asks for only some of the subscription's rows or columns. */
    @Schema(hidden = true)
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
