package dev.tidemark.definition.subscription;

import dev.tidemark.rows.Versions;
import dev.tidemark.source.Filter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subscription as a user types it. Every field is optional. */
public record SettingsRequest(
        @Nullable InitMode initMode,
        @Nullable Object startPointer,
        @Nullable List<String> columns,
        @Nullable List<Filter> filters,
        @Nullable List<Filter> initFilters,
        @Nullable Integer packageRows,
        @Nullable Long packageBytes,
        @Nullable String operationField,
        @Nullable String changeTimeField,
        @Nullable Schedule schedule,
        @Nullable String retention,
        @Nullable Boolean spill,
        @Nullable OnGap onGap,
        @Nullable Boolean deletesOnReplace,
        @Nullable Versions versions) {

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
