package dev.tidemark.capture.pointer.column;

import dev.tidemark.capture.pointer.watermark.Span;
import dev.tidemark.capture.pointer.watermark.TimeScale;
import dev.tidemark.input.Moment;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.Filter;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A timestamp with or without a zone, or SAP's TIMESTAMP and TIMESTAMPL: the digits YYYYMMDDhhmmss.fffffff. */
public record TimestampColumn(Column column, TimeScale scale) implements PointerColumn {
    private static final Pattern DIGITS = Pattern.compile("(\\d{8})(\\d{6})(?:\\.(\\d{1,9})0*)? *");
    private static final DateTimeFormatter SAP = new DateTimeFormatterBuilder()
            .appendPattern("uuuuMMddHHmmss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .toFormatter(Locale.ROOT);

    @Override
    public List<Column> columns() {
        return List.of(column);
    }

    @Override
    public List<Filter> within(Span<BigDecimal> span) {
        Span<Object> literals = column.type() == ColumnType.TIMESTAMP_TZ
                ? scale.instants(span).map(Instant::toString)
                : scale.wallClock(span).map(this::literal);
        return literals.behind(none()).on(column.name());
    }

    @Override
    public Filter empty() {
        return PointerLiterals.nullOrUpTo(column, none());
    }

    @Override
    public @Nullable Place read(Values row) {
        String text = row.of(column.name());
        if (text == null || (inDigits() ? PointerLiterals.isNoDay(text) : PointerLiterals.isBeforeAll(text))) {
            return null;
        }
        if (inDigits()) {
            return PointerLiterals.read(column, text, DIGITS, "a timestamp like 20060804113000", this::place);
        }
        return Moment.read(text)
                .map(moment -> Place.at(moment.instant(scale.zone())))
                .orElse(Place.NEVER);
    }

    @Override
    public boolean inDigits() {
        return PointerLiterals.isDigits(column);
    }

    private Place place(Matcher digits) {
        String fraction = Objects.requireNonNullElse(digits.group(3), "");
        int nanos = Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
        LocalTime time = PointerLiterals.time(digits.group(2)).withNano(nanos);
        return Place.at(PointerLiterals.day(digits.group(1))
                .atTime(time)
                .atZone(scale.zone())
                .toInstant());
    }

    private Object none() {
        if (inDigits()) {
            return PointerLiterals.literal(column, "00000000000000");
        }
        LocalDateTime first = TimeScale.NO_DAY.atStartOfDay();
        return column.type() == ColumnType.TIMESTAMP_TZ
                ? first.toInstant(ZoneOffset.UTC).toString()
                : literal(first);
    }

    private Object literal(LocalDateTime time) {
        return inDigits()
                ? PointerLiterals.literal(column, SAP.format(time))
                : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }
}
