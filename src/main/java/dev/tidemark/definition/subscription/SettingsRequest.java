package dev.tidemark.definition.subscription;

import dev.tidemark.rows.Versions;
import dev.tidemark.source.Filter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subscription as a user types it. Every field is optional. */
public record SettingsRequest(
        @Schema(
                description = "WITH_DATA (the default) begins with a snapshot, WITHOUT_DATA with none, and FILTERED"
                        + " with what initFilters match. FULL_EACH_RUN takes one every time")
        @Nullable
        InitMode initMode,

        @Schema(description = "A watermark to start after, with no snapshot") @Nullable
        Object startPointer,

        @Schema(description = "The columns to read beside the key; by default all, future ones too") @Nullable
        List<String> columns,

        @Schema(description = "Conditions that a row must all meet") @Nullable
        List<Filter> filters,

        @Schema(description = "For FILTERED: the conditions of the first load") @Nullable
        List<Filter> initFilters,

        @Schema(description = "The most rows in a package; 100,000 by default") @Nullable
        Integer packageRows,

        @Schema(description = "The most bytes in a package; 8 MiB by default") @Nullable
        Long packageBytes,

        @Schema(description = "The field that holds U or D; _op by default") @Nullable
        String operationField,

        @Schema(description = "Adds a field of this name with the time of the change") @Nullable
        String changeTimeField,

        @Schema(description = "When runs start by themselves") @Nullable
        Schedule schedule,

        @Schema(description = "How long packages stay after their confirmation; 72h by default") @Nullable
        String retention,

        @Schema(
                description = "Whether rows are stored until they are confirmed; true by default. Without it, "
                        + "delivery is at most once")
        @Nullable
        Boolean spill,

        @Schema(
                description =
                        "After a gap, HEAL (the default) sends a load that replaces, and STOP waits for a " + "reinit")
        @Nullable
        OnGap onGap,

        @Schema(
                description = "Whether a run that replaces also has a delete for each key that the reader held and "
                        + "that went")
        @Nullable
        Boolean deletesOnReplace,

        @Schema(
                description = "LATEST (the default) gives each changed key once a run, and ALL every change in "
                        + "commit order")
        @Nullable
        Versions versions) {

    public static final SettingsRequest DEFAULTS = new SettingsRequest(
            null, null, null, null, null, null, null, null, null, null, null, null, null, null, null);

    /** This request, with what it leaves out taken from {@code stored}. */
    SettingsRequest over(Settings stored) {
        return new SettingsRequest(
                initMode != null ? initMode : stored.initMode(),
                startPointer != null ? startPointer : stored.startPointer(),
                columns != null ? columns : stored.columns(),
                filters != null ? filters : stored.filters(),
                initFilters != null ? initFilters : stored.initFilters(),
                packageRows != null ? packageRows : stored.packageRows(),
                packageBytes != null ? packageBytes : stored.packageBytes(),
                operationField != null ? operationField : stored.operationField(),
                changeTimeField != null ? changeTimeField : stored.changeTimeField(),
                schedule != null ? schedule : stored.schedule(),
                retention != null ? retention : stored.retention(),
                spill != null ? spill : stored.spill(),
                onGap != null ? onGap : stored.onGap(),
                deletesOnReplace != null ? deletesOnReplace : stored.deletesOnReplace(),
                versions != null ? versions : stored.versions());
    }
}
