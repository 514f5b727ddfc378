package dev.tidemark.capture.pointer;

import dev.tidemark.capture.Delta;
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
record UpperBound(Mark mark, Mark ended, @Nullable String stillOpen) {

    static UpperBound at(Mark mark) {
        return new UpperBound(mark, mark, null);
    }

    /** For CALDAY and TIMESTAMP. May wait for the end of the running second. */
    static UpperBound ofClock(BigDecimal now, Delta.Pointer delta, TimeScale scale, Stamp stamp, @Nullable Mark until) {
        BigDecimal value = lessSafety(delta, Mark.at(now), until).ranges().get(Mark.ONLY);
        if (value == null || scale.isBeforeAll(value)) {
            return at(Mark.NONE);
        }
        Mark mark = Mark.at(stamp.isWhole() ? Seconds.whole(value) : value);
        BigDecimal end = Seconds.whole(value).add(BigDecimal.ONE);
        if (!delta.guard() || end.compareTo(now) <= 0) {
            return at(mark);
        }
        if (scale instanceof Days) {
            return new UpperBound(
                    mark,
                    Mark.at(value.subtract(BigDecimal.ONE)),
                    "the day " + scale.print(value) + ", which has not ended");
        }
        if (stamp.isWhole() || stamp.isCoarse() || delta.additive()) {
            Guard.sleep(Duration.between(Seconds.instant(now), Seconds.instant(end)));
            return at(mark);
        }
        // Nearly all of this column's values have a fraction, so reading the one without again is cheaper than waiting.
        return at(mark.inOpenSecond());
    }

    static Mark lessSafety(Delta.Pointer delta, Mark top, @Nullable Mark until) {
        BigDecimal safety = BigDecimal.valueOf(delta.safetyUpper());
        return (until == null ? top : top.min(until)).map(value -> value.subtract(safety));
    }
}
