package dev.tidemark.capture.pointer.column;

import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.pointer.watermark.Scale;
import dev.tidemark.capture.pointer.watermark.TimeScale;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.Relation;
import java.util.EnumSet;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds the pointer column that a definition means, or says which column cannot be one. */
public final class PointerColumns {
    private static final int DAY_DIGITS = 8;
    private static final int TIMESTAMP_DIGITS = 14;

    private PointerColumns() {}

    public static PointerColumn of(Delta.Pointer delta, Relation relation) {
        Column field = relation.column(delta.field());
        PointerColumn pointerColumn = of(delta, relation, field, false);
        if (delta.method() == DeltaMethod.TIMESTAMP && pointerColumn instanceof DayColumn) {
            throw wrongType(field, "it holds days. Use CALDAY, or name the time of day in delta.timeField");
        }
        if (delta.timeField() != null && pointerColumn instanceof TimestampColumn) {
            throw wrongType(field, "it holds the time of day itself. Leave delta.timeField out");
        }
        if (delta.zone() == null && needZone(delta, relation)) {
            throw wrongType(field, "it stored a zone when the entity was defined. Define the entity again");
        }
        String fallback = delta.fallbackField();
        return fallback == null
                ? pointerColumn
                : new FallbackColumns(pointerColumn, of(delta, relation, relation.column(fallback), true));
    }

    /** Whether a day must be cut from the clock, or a column stores no zone of its own. */
    public static boolean needZone(Delta.Pointer delta, Relation relation) {
        return delta.method() == DeltaMethod.CALDAY
                || (delta.method() == DeltaMethod.TIMESTAMP
                        && Stream.of(delta.field(), delta.fallbackField())
                                .filter(Objects::nonNull)
                                .anyMatch(name -> relation.column(name).type() != ColumnType.TIMESTAMP_TZ));
    }

    private static PointerColumn of(Delta.Pointer delta, Relation relation, Column column, boolean isFallback) {
        if (!(Scale.of(delta) instanceof TimeScale scale)) {
            return number(column);
        }
        if (!holdsDays(delta, column)) {
            return new TimestampColumn(column, scale);
        }
        DayColumn day = new DayColumn(column, scale);
        String timeField = delta.timeField();
        return timeField == null ? day : new DayAndTimeColumns(day, timeOfDay(relation.column(timeField)), isFallback);
    }

    private static PointerColumn number(Column column) {
        if (PointerLiterals.isExactNumber(column)
                || (PointerLiterals.isText(column) && PointerLiterals.room(column) <= NumberColumn.LONGEST_TEXT)) {
            return new NumberColumn(column);
        }
        throw wrongType(column, "NUMERIC needs an integer, a decimal, or text of a fixed length padded with zeros");
    }

    private static boolean holdsDays(Delta.Pointer delta, Column column) {
        int room = PointerLiterals.room(column);
        if (PointerLiterals.isDigits(column) && room >= DAY_DIGITS) {
            boolean expected = delta.method() == DeltaMethod.CALDAY || delta.timeField() != null;
            return room < TIMESTAMP_DIGITS || (expected && room != TIMESTAMP_DIGITS);
        }
        if (column.array()
                || !EnumSet.of(ColumnType.DATE, ColumnType.TIMESTAMP, ColumnType.TIMESTAMP_TZ)
                        .contains(column.type())) {
            throw wrongType(column, delta.method() + " needs a date, a timestamp, or SAP's digits for one");
        }
        return column.type() == ColumnType.DATE;
    }

    private static Column timeOfDay(Column column) {
        if (PointerLiterals.isDigits(column) || (column.type() == ColumnType.TIME && !column.array())) {
            return column;
        }
        throw wrongType(column, "delta.timeField needs a time without a zone, or the digits hhmmss");
    }

    private static Problem wrongType(Column column, String reason) {
        return ProblemCode.INVALID_DEFINITION.because(
                "The column '" + column.name() + "' (" + column.sourceType() + ") cannot be used: " + reason + ".");
    }
}
