package dev.tidemark.capture;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.source.Filter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The {@code delta} part of an entity's definition. Null means that the user left a field out. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record DeltaSpec(
        DeltaMethod method,
        @Nullable String field,
        @Nullable String timeField,
        @Nullable String fallbackField,
        @Nullable String zone,
        @Nullable String rangeBy,
        @Nullable Type type,
        @Nullable Long safetyUpper,
        @Nullable Long safetyLower,
        @Nullable Boolean guard,

        @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY) @Nullable
        List<Filter> deletedWhen,

        @Nullable List<BaseTable> tables,
        @Nullable Boolean reconcile) {

    @Schema(name = "DeltaType")
    public enum Type {
        NEW_STATUS,
        ADDITIVE
    }

    /**
     * A table under a view or query.
     *
     * @param key entity key column to this table's column
     * @param via for a looked-up table: the keyed table that refers to it
     * @param join column of {@code via} to this table's column
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record BaseTable(
            String table,
            @Nullable Map<String, String> key,
            @Nullable String via,
            @Nullable Map<String, String> join) {}

    public static DeltaSpec of(DeltaMethod method) {
        return new DeltaSpec(method, null, null, null, null, null, null, null, null, null, null, null, null);
    }

    public boolean additive() {
        return type == Type.ADDITIVE;
    }

    public boolean reconciles() {
        return Boolean.TRUE.equals(reconcile);
    }

    /** The conditions that together mark a row as deleted; empty if no row ever is. */
    public List<Filter> deletion() {
        return Objects.requireNonNullElse(deletedWhen, List.of());
    }

    public DeltaSpec withTables(@Nullable List<BaseTable> resolved) {
        return new DeltaSpec(
                method,
                field,
                timeField,
                fallbackField,
                zone,
                rangeBy,
                type,
                safetyUpper,
                safetyLower,
                guard,
                deletedWhen,
                resolved,
                reconcile);
    }

    public DeltaSpec withDeletedWhen(@Nullable List<Filter> resolved) {
        return new DeltaSpec(
                method,
                field,
                timeField,
                fallbackField,
                zone,
                rangeBy,
                type,
                safetyUpper,
                safetyLower,
                guard,
                resolved,
                tables,
                reconcile);
    }
}
