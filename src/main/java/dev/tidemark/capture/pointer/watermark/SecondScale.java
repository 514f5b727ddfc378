package dev.tidemark.capture.pointer.watermark;

import dev.tidemark.capture.pointer.watermark.Span.Edge;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Seconds since 1970, with their fractions.
 *
 * @param once whether a row may be selected only once, as ADDITIVE needs
 */
public record SecondScale(ZoneId zone, boolean once) implements TimeScale {

    public static BigDecimal of(Instant instant) {
        return BigDecimal.valueOf(instant.getEpochSecond()).add(BigDecimal.valueOf(instant.getNano(), 9));
    }

    public static Instant instant(BigDecimal value) {
        BigDecimal whole = whole(value);
        return Instant.ofEpochSecond(
                whole.longValue(), value.subtract(whole).movePointRight(9).longValue());
    }

    public static BigDecimal whole(BigDecimal value) {
        return value.setScale(0, RoundingMode.FLOOR);
    }

    @Override
    public BigDecimal at(Instant instant) {
        return of(instant);
    }

    @Override
    public String print(BigDecimal value) {
        return instant(value).toString();
    }

    /** Every day that the span touches. */
    @Override
    public Span<LocalDate> days(Span<BigDecimal> span) {
        Function<Edge<LocalDateTime>, Edge<LocalDate>> day =
                edge -> Edge.including(edge.value().toLocalDate());
        return wallClock(span).mapEdges(day, day);
    }

    /**
     * When clocks go back, a wall-clock time stands for two instants. A row that may come again is selected at both,
     * so that it is on time. A row that counts once is selected at the later, when all such rows have been written.
     */
    @Override
    public Span<LocalDateTime> wallClock(Span<BigDecimal> span) {
        Span<Instant> instants = instants(span);
        return instants.mapEdges(from -> lower(from, instants.to()), to -> upper(instants.from(), to));
    }

    @Override
    public Span<Instant> instants(Span<BigDecimal> span) {
        return span.map(SecondScale::instant);
    }

    private Edge<LocalDateTime> lower(Edge<Instant> from, @Nullable Edge<Instant> to) {
        ZoneOffsetTransition setBack = setBackAround(from);
        if (setBack != null && isBefore(from, setBack) && (once || to == null || !isBefore(to, setBack))) {
            return Edge.including(setBack.getDateTimeAfter());
        }
        return from.map(this::local);
    }

    private Edge<LocalDateTime> upper(@Nullable Edge<Instant> from, Edge<Instant> to) {
        ZoneOffsetTransition setBack = setBackAround(to);
        if (setBack != null && once && isBefore(to, setBack)) {
            return Edge.excluding(setBack.getDateTimeAfter());
        }
        if (setBack != null && !once && !isBefore(to, setBack) && (from == null || isBefore(from, setBack))) {
            return Edge.excluding(setBack.getDateTimeBefore());
        }
        return to.map(this::local);
    }

    /** The change of the clocks that makes this edge's wall-clock time happen twice, if there is one. */
    private @Nullable ZoneOffsetTransition setBackAround(Edge<Instant> edge) {
        return zone.getRules().getTransition(local(edge.value()));
    }

    private static boolean isBefore(Edge<Instant> edge, ZoneOffsetTransition change) {
        return edge.value().isBefore(change.getInstant());
    }

    private LocalDateTime local(Instant instant) {
        return LocalDateTime.ofInstant(instant, zone);
    }
}
