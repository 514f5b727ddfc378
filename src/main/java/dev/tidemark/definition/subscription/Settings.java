package dev.tidemark.definition.subscription;

import dev.tidemark.input.Json;
import dev.tidemark.input.Pointers;
import dev.tidemark.rows.Versions;
import dev.tidemark.source.Filter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's checked settings, with exact names and defaults filled in.
 */
public record Settings(
        @Schema(
                description = "WITH_DATA (the default) begins with a snapshot, WITHOUT_DATA with none, and FILTERED"
                        + " with what initFilters match. FULL_EACH_RUN takes one every time")
        InitMode initMode,

        @Schema(description = "A watermark to start after, with no snapshot") @Nullable
        Object startPointer,

        @Schema(description = "Empty for all columns, future ones too")
        List<String> columns,

        @Schema(description = "Conditions that a row must all meet")
        List<Filter> filters,

        @Schema(description = "For FILTERED: the conditions of the first load")
        List<Filter> initFilters,

        @Schema(description = "The most rows in a package; 100,000 by default")
        int packageRows,

        @Schema(description = "The most bytes in a package; 8 MiB by default")
        long packageBytes,

        @Schema(description = "The field that holds U or D; _op by default")
        String operationField,

        @Schema(description = "Adds a field of this name with the time of the change") @Nullable
        String changeTimeField,

        @Schema(description = "When runs start by themselves") @Nullable
        Schedule schedule,

        @Schema(description = "How long packages stay after their confirmation; 72h by default")
        String retention,

        @Schema(
                description = "Whether rows are stored until they are confirmed; true by default. Without it, "
                        + "delivery is at most once")
        boolean spill,

        @Schema(
                description =
                        "After a gap, HEAL (the default) sends a load that replaces, and STOP waits for a " + "reinit")
        OnGap onGap,

        @Schema(
                description = "Whether a run that replaces also has a delete for each key that the reader held and "
                        + "that went")
        boolean deletesOnReplace,

        @Schema(
                description = "LATEST (the default) gives each changed key once a run, and ALL every change in "
                        + "commit order")
        Versions versions) {

    public Settings {
        // Settings that were stored without the field have its default.
        onGap = Objects.requireNonNullElse(onGap, OnGap.HEAL);
        versions = Objects.requireNonNullElse(versions, Versions.LATEST);
    }

    public @Nullable String startPointerText() {
        return startPointer == null ? null : Pointers.text("startPointer", startPointer);
    }

    /** Whether the reader chose to begin without some rows. */
    public boolean skipsRows() {
        return startPointer != null || initMode == InitMode.WITHOUT_DATA || initMode == InitMode.FILTERED;
    }

    public boolean followsChanges() {
        return initMode != InitMode.FULL_EACH_RUN;
    }

    /** Whether a reader that began under {@code other} holds the rows that it should hold under these settings. */
    public boolean selectsSameRows(Settings other) {
        return Json.same(selection(), other.selection());
    }

    /** Whether these settings select a column that {@code other} leaves out. */
    public boolean isWiderThan(Settings other) {
        return !other.columns.isEmpty() && (columns.isEmpty() || !other.columns.containsAll(columns));
    }

    private List<@Nullable Object> selection() {
        return Arrays.asList(initMode, startPointerText(), filters, initFilters, versions);
    }
}
