package dev.tidemark.capture.pointer.plan;

import dev.tidemark.capture.Delta;
import dev.tidemark.capture.pointer.column.PointerColumn;
import dev.tidemark.capture.pointer.guard.CommitGuard;
import dev.tidemark.capture.pointer.watermark.DayScale;
import dev.tidemark.capture.pointer.watermark.SecondScale;
import dev.tidemark.capture.pointer.watermark.TimeScale;
import dev.tidemark.capture.pointer.watermark.Watermark;
import java.math.BigDecimal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How far a run would like to go.
 *
 * @param mark the largest value or the clock, less the upper safety interval
 * @param ended the part of it that no transaction which begins from now on can write into
 * @param stillOpen the day that keeps the two apart, for users
 */
record UpperBound(Watermark mark, Watermark ended, @Nullable String stillOpen) {

    static UpperBound at(Watermark mark) {
        return new UpperBound(mark, mark, null);
    }

    /** For CALDAY and TIMESTAMP. May wait for the end of the running second. */
    static UpperBound ofClock(
            BigDecimal now,
            Delta.Pointer delta,
            TimeScale scale,
            PointerColumn pointerColumn,
            @Nullable Watermark until) {
        BigDecimal value = lessSafety(delta, Watermark.at(now), until).ranges().get(Watermark.ONLY);
        if (value == null || scale.isBeforeAll(value)) {
            return at(Watermark.NONE);
        }
        Watermark mark = Watermark.at(pointerColumn.isWhole() ? SecondScale.whole(value) : value);
        BigDecimal end = SecondScale.whole(value).add(BigDecimal.ONE);
        if (!delta.guard() || end.compareTo(now) <= 0) {
            return at(mark);
        }
        if (scale instanceof DayScale) {
            return new UpperBound(
                    mark,
                    Watermark.at(value.subtract(BigDecimal.ONE)),
                    "the day " + scale.print(value) + ", which has not ended");
        }
        if (pointerColumn.isWhole() || pointerColumn.isCoarse() || delta.additive()) {
            CommitGuard.sleep(Duration.between(SecondScale.instant(now), SecondScale.instant(end)));
            return at(mark);
        }
        // Nearly all of this column's values have a fraction, so reading the one without again is cheaper than waiting.
        return at(mark.inOpenSecond());
    }

    static Watermark lessSafety(Delta.Pointer delta, Watermark top, @Nullable Watermark until) {
        BigDecimal safety = BigDecimal.valueOf(delta.safetyUpper());
        return (until == null ? top : top.min(until)).map(value -> value.subtract(safety));
    }
}
