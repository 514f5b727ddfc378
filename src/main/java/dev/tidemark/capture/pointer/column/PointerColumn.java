package dev.tidemark.capture.pointer.column;

import dev.tidemark.capture.pointer.watermark.SecondScale;
import dev.tidemark.capture.pointer.watermark.Span;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Filter;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The column, or the columns, in which a row says where it stands on a pointer's scale. */
public sealed interface PointerColumn
        permits NumberColumn, DayColumn, TimestampColumn, DayAndTimeColumns, FallbackColumns {

    /** A row's values by column name, in the spelling of {@code Row.text}. */
    interface Values {
        @Nullable
        String of(String column);
    }

    /**
     * @param order larger for a newer row
     * @param time when the row was changed, if the column holds a time
     */
    record Place(BigDecimal order, @Nullable Instant time) {
        /** Infinity, or a year with five digits. */
        static final Place NEVER = new Place(BigDecimal.valueOf(Long.MAX_VALUE), null);

        static Place at(Instant time) {
            return new Place(SecondScale.of(time), time);
        }
    }

    List<Column> columns();

    /** What the rows in the span match. A row without a value does not. */
    List<Filter> within(Span<BigDecimal> span);

    /** What the rows without a value match. */
    Filter empty();

    /** Null for a row without a value. Fails on one that is unreadable. */
    @Nullable
    Place read(Values row);

    /** Whether SAP's digits are involved, so that the column's type does not vouch for its values. */
    boolean inDigits();

    /** Whether the columns' types leave no room for a fraction of a count or a second. */
    default boolean isWhole() {
        return columns().stream().mapToInt(PointerLiterals::fractionDigits).allMatch(digits -> digits <= 0);
    }

    /** Whether a column keeps tenths or hundredths, and so rounds a time down by more than the guard pauses. */
    default boolean isCoarse() {
        return columns().stream()
                .mapToInt(PointerLiterals::fractionDigits)
                .anyMatch(digits -> digits == 1 || digits == 2);
    }
}
