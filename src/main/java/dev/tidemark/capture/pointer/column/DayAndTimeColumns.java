package dev.tidemark.capture.pointer.column;

import dev.tidemark.capture.pointer.watermark.Span;
import dev.tidemark.capture.pointer.watermark.Span.Edge;
import dev.tidemark.input.Moment;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.Filter;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A day, and beside it a time or SAP's TIMS: the digits hhmmss. A row without a time stands at the end of its day,
 * which is late but never behind the pointer.
 *
 * @param timeIsBorrowed whether the time belongs to another day column, and is zero for as long as that is empty; such
 *     a row is selected throughout its day
 */
record DayAndTimeColumns(DayColumn day, Column time, boolean timeIsBorrowed) implements PointerColumn {
    private static final Pattern TEXT = Pattern.compile("(\\d{6}) *");
    private static final Pattern NUMBER = Pattern.compile("(\\d{1,6})(\\.0+)?");
    private static final DateTimeFormatter SAP = DateTimeFormatter.ofPattern("HHmmss", Locale.ROOT);

    @Override
    public List<Column> columns() {
        return List.of(day.column(), time);
    }

    /** The days come first and on their own, so that an index on the day alone is enough. */
    @Override
    public List<Filter> within(Span<BigDecimal> span) {
        Span<LocalDateTime> wallClock = day.scale().wallClock(span);
        List<Filter> filters = new ArrayList<>(day.within(span));
        Edge<LocalDateTime> from = wallClock.from();
        if (from != null) {
            filters.add(
                    Filter.any(List.of(dayIs(Filter.Op.GT, from), timeOf(from).asLower(time.name()), timeless())));
        }
        Edge<LocalDateTime> to = wallClock.to();
        if (to != null) {
            Filter inTime = Filter.all(new Span<>(Edge.including(midnight()), timeOf(to)).on(time.name()));
            filters.add(Filter.any(
                    timeIsBorrowed
                            ? List.of(dayIs(Filter.Op.LT, to), inTime, timeless())
                            : List.of(dayIs(Filter.Op.LT, to), inTime)));
        }
        return filters;
    }

    @Override
    public Filter empty() {
        return day.empty();
    }

    @Override
    public @Nullable Place read(Values row) {
        LocalDate date = day.day(row);
        String text = row.of(time.name());
        if (date == null || date.equals(LocalDate.MAX) || text == null || text.isBlank()) {
            return day.read(row);
        }
        LocalTime parsed = parse(text);
        return timeIsBorrowed && parsed.equals(LocalTime.MIDNIGHT)
                ? day.read(row)
                : Place.at(date.atTime(parsed).atZone(day.scale().zone()).toInstant());
    }

    @Override
    public boolean inDigits() {
        return day.inDigits() || time.type() != ColumnType.TIME;
    }

    private LocalTime parse(String text) {
        if (time.type() == ColumnType.TIME) {
            // 24:00:00 is a time to SQL, but not to Java.
            return Moment.read("2000-01-01T" + text)
                    .map(moment -> moment.local().toLocalTime())
                    .orElse(LocalTime.of(23, 59, 59));
        }
        return PointerLiterals.read(
                time,
                text,
                time.type() == ColumnType.TEXT ? TEXT : NUMBER,
                "a time like 113000",
                digits -> PointerLiterals.time("0".repeat(6 - digits.group(1).length()) + digits.group(1)));
    }

    private Filter timeless() {
        return Filter.any(List.of(
                Filter.of(time.name(), Filter.Op.IS_NULL, null),
                new Edge<>(midnight(), timeIsBorrowed).asUpper(time.name())));
    }

    private Filter dayIs(Filter.Op op, Edge<LocalDateTime> edge) {
        return Filter.of(day.column().name(), op, day.literal(edge.value().toLocalDate()));
    }

    private Edge<Object> timeOf(Edge<LocalDateTime> edge) {
        return edge.map(moment -> literal(moment.toLocalTime()));
    }

    private Object midnight() {
        return literal(LocalTime.MIDNIGHT);
    }

    private Object literal(LocalTime value) {
        return time.type() == ColumnType.TIME
                ? DateTimeFormatter.ISO_LOCAL_TIME.format(value)
                : PointerLiterals.literal(time, SAP.format(value));
    }
}
