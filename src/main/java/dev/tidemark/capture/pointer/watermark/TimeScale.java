package dev.tidemark.capture.pointer.watermark;

import dev.tidemark.input.Moment;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;

/** A scale that follows the source's clock. It tells a span in each of the three ways that a column can hold time. */
public sealed interface TimeScale extends Scale permits DayScale, SecondScale {
    /** Programs write this day, or an earlier one, where they mean none. */
    LocalDate NO_DAY = LocalDate.of(1, 1, 1);

    ZoneId zone();

    BigDecimal at(Instant instant);

    Span<LocalDate> days(Span<BigDecimal> span);

    Span<LocalDateTime> wallClock(Span<BigDecimal> span);

    Span<Instant> instants(Span<BigDecimal> span);

    @Override
    default BigDecimal parse(String what, String typed) {
        return at(Moment.parse(what, typed).instant(zone()));
    }

    @Override
    default boolean isBeforeAll(BigDecimal value) {
        return value.compareTo(at(NO_DAY.plusYears(1).atStartOfDay(zone()).toInstant())) < 0;
    }
}
