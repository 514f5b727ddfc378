package dev.tidemark.capture.pointer.watermark;

import dev.tidemark.capture.pointer.watermark.Span.Edge;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;

/** Calendar days since 1970, as they pass in one zone. */
public record DayScale(ZoneId zone) implements TimeScale {

    @Override
    public BigDecimal at(Instant instant) {
        return BigDecimal.valueOf(LocalDate.ofInstant(instant, zone).toEpochDay());
    }

    @Override
    public String print(BigDecimal value) {
        return day(value).toString();
    }

    @Override
    public Span<LocalDate> days(Span<BigDecimal> span) {
        return span.map(DayScale::day);
    }

    @Override
    public Span<LocalDateTime> wallClock(Span<BigDecimal> span) {
        return days(span)
                .mapEdges(
                        from -> Edge.including(
                                from.value().plusDays(from.included() ? 0 : 1).atStartOfDay()),
                        to -> Edge.excluding(
                                to.value().plusDays(to.included() ? 1 : 0).atStartOfDay()));
    }

    @Override
    public Span<Instant> instants(Span<BigDecimal> span) {
        return wallClock(span).map(midnight -> midnight.atZone(zone).toInstant());
    }

    private static LocalDate day(BigDecimal value) {
        return LocalDate.ofEpochDay(value.longValue());
    }
}
