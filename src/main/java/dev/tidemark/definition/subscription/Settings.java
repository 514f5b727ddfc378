package dev.tidemark.definition.subscription;

import dev.tidemark.input.Json;
import dev.tidemark.input.Pointers;
import dev.tidemark.rows.Versions;
import dev.tidemark.source.Filter;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's checked settings, with exact names and defaults filled in.
 *
 * @param columns empty for all columns, future ones too
 * @param deletesOnReplace whether a run that replaces also has a delete for each key that the reader held and that went
 */
public record Settings(
        InitMode initMode,
        @Nullable Object startPointer,
        List<String> columns,
        List<Filter> filters,
        List<Filter> initFilters,
        int packageRows,
        long packageBytes,
        String operationField,
        @Nullable String changeTimeField,
        @Nullable Schedule schedule,
        String retention,
        boolean spill,
        OnGap onGap,
        boolean deletesOnReplace,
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
