package dev.tidemark.capture;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.source.Filter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The {@code delta} part of an entity's definition, as it is typed and stored. Null means that a field is left out. */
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

    /** With every default spelled out. */
    static DeltaSpec of(Delta delta, @Nullable Boolean reconcile) {
        List<Filter> deletedWhen = delta.deletion().isEmpty() ? null : delta.deletion();
        if (delta instanceof Delta.Pointer pointer) {
            return new DeltaSpec(
                    pointer.method(),
                    pointer.field(),
                    pointer.timeField(),
                    pointer.fallbackField(),
                    pointer.zone(),
                    pointer.rangeBy(),
                    pointer.additive() ? Type.ADDITIVE : Type.NEW_STATUS,
                    pointer.safetyUpper(),
                    pointer.safetyLower(),
                    pointer.guard(),
                    deletedWhen,
                    null,
                    reconcile);
        }
        List<BaseTable> tables = delta instanceof Delta.OnTables onTables ? onTables.tables() : null;
        return new DeltaSpec(
                delta.method(), null, null, null, null, null, null, null, null, null, deletedWhen, tables, reconcile);
    }

    /** Refuses fields that the method does not have, or that cannot work together. */
    public Delta parse() {
        return parse(deletion());
    }

    /** @param deletion stands in for {@code deletedWhen}, once its columns have their exact names */
    public Delta parse(List<Filter> deletion) {
        DeltaRules.enforce(this);
        return switch (method) {
            case NUMERIC, CALDAY, TIMESTAMP ->
                new Delta.Pointer(
                        method,
                        Objects.requireNonNull(field),
                        timeField,
                        fallbackField,
                        zone,
                        rangeBy,
                        additive(),
                        Objects.requireNonNullElse(safetyUpper, method == DeltaMethod.CALDAY ? 1L : 0L),
                        Objects.requireNonNullElse(safetyLower, 0L),
                        Objects.requireNonNullElse(guard, true),
                        deletion,
                        reconciles());
            case TRIGGER -> new Delta.Trigger(tables, deletion, reconciles());
            case LOG -> new Delta.Log(tables, deletion, reconciles());
            case COMPARE -> new Delta.Compare(deletion);
            case ODP -> new Delta.Odp(deletion);
            case NONE -> new Delta.None(deletion);
        };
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
}
