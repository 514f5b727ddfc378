package dev.tidemark.capture.pointer.column;

import dev.tidemark.capture.pointer.watermark.SecondScale;
import dev.tidemark.capture.pointer.watermark.Span;
import dev.tidemark.capture.pointer.watermark.TimeScale;
import dev.tidemark.input.Moment;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.Filter;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A date, or SAP's DATS: the digits YYYYMMDD. */
public record DayColumn(Column column, TimeScale scale) implements PointerColumn {
    private static final Pattern DIGITS = Pattern.compile("\\d{8}(\\.0+)? *");

    @Override
    public List<Column> columns() {
        return List.of(column);
    }

    @Override
    public List<Filter> within(Span<BigDecimal> span) {
        return on(scale.days(span));
    }

    List<Filter> on(Span<LocalDate> days) {
        return days.map(this::literal).behind(none()).on(column.name());
    }

    Object literal(LocalDate day) {
        return inDigits()
                ? PointerLiterals.literal(column, DateTimeFormatter.BASIC_ISO_DATE.format(day))
                : day.toString();
    }

    @Override
    public Filter empty() {
        return PointerLiterals.nullOrUpTo(column, none());
    }

    /** A row may have been changed at any time of its day, so it is no older than another of that day. */
    @Override
    public @Nullable Place read(Values row) {
        LocalDate day = day(row);
        if (day == null) {
            return null;
        }
        return new Place(
                SecondScale.of(day.atTime(LocalTime.MAX).atZone(scale.zone()).toInstant()), null);
    }

    /** {@link LocalDate#MAX} for infinity. */
    @Nullable
    LocalDate day(Values row) {
        String text = row.of(column.name());
        if (text == null) {
            return null;
        }
        if (!inDigits()) {
            return PointerLiterals.isBeforeAll(text)
                    ? null
                    : Moment.read(text).map(Moment::day).orElse(LocalDate.MAX);
        }
        return PointerLiterals.isNoDay(text)
                ? null
                : PointerLiterals.read(
                        column, text, DIGITS, "a day like 20060804", digits -> PointerLiterals.day(text));
    }

    @Override
    public boolean inDigits() {
        return column.type() != ColumnType.DATE;
    }

    private Object none() {
        return inDigits() ? PointerLiterals.literal(column, "00000000") : TimeScale.NO_DAY.toString();
    }
}
