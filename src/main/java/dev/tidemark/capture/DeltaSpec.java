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
        @Schema(
                description = "TRIGGER and LOG record each change, NUMERIC, CALDAY and TIMESTAMP follow a column, "
                        + "COMPARE compares all rows, ODP asks SAP, and NONE has no deltas")
        DeltaMethod method,

        @Schema(description = "The watermark: a column that grows with every change") @Nullable
        String field,

        @Schema(description = "For TIMESTAMP: a column with the time, beside a day in field") @Nullable
        String timeField,

        @Schema(description = "The column to use where field has no value") @Nullable
        String fallbackField,

        @Schema(description = "The time zone of days and of columns without one; by default the server's") @Nullable
        String zone,

        @Schema(description = "For NUMERIC: keeps a watermark for each value of this column") @Nullable
        String rangeBy,

        @Schema(
                description = "NEW_STATUS (the default) delivers a row's latest state, and ADDITIVE each row "
                        + "exactly once")
        @Nullable
        Type type,

        @Schema(description = "Delays rows: how far the upper bound is lowered, in counts, days or seconds") @Nullable
        Long safetyUpper,

        @Schema(description = "Repeats rows: how far before the pointer a run starts, in counts, days or seconds")
        @Nullable
        Long safetyLower,

        @Schema(description = "Whether the watermark waits for open transactions; true by default") @Nullable
        Boolean guard,

        @Schema(description = "Conditions that mark a row as deleted")
        @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
        @Nullable
        List<Filter> deletedWhen,

        @Schema(description = "For a view or query: the tables under it whose changes count") @Nullable
        List<BaseTable> tables,

        @Schema(description = "Whether comparisons add what the method misses, such as deletes") @Nullable
        Boolean reconcile) {

    @Schema(name = "DeltaType")
    public enum Type {
        NEW_STATUS,
        ADDITIVE
    }

    /**
     * A table under a view or query.
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record BaseTable(
            @Schema(description = "The table's name") String table,

            @Schema(description = "For each key column of the entity, this table's column") @Nullable
            Map<String, String> key,

            @Schema(description = "For a looked-up table: the keyed table that refers to it") @Nullable
            String via,

            @Schema(description = "For each joined column of via, this table's column") @Nullable
            Map<String, String> join) {}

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
