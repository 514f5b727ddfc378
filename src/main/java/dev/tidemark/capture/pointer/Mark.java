package dev.tidemark.capture.pointer;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * A place among a pointer's values, in the method's unit: counts, days since 1970 or seconds since 1970.
 *
 * @param ranges the value for each number range, or for {@link #ONLY} alone; a range without one is at minus infinity
 * @param secondOpen whether the place's second was still running, so that a writer who cuts off fractions may yet have
 *     stamped a row with that whole second
 */
record Mark(Map<String, BigDecimal> ranges, boolean secondOpen) {
    static final String ONLY = "";
    static final Mark NONE = new Mark(Map.of(), false);

    Mark {
        ranges = Collections.unmodifiableMap(new TreeMap<>(ranges));
    }

    static Mark at(BigDecimal value) {
        return new Mark(Map.of(ONLY, value), false);
    }

    boolean reaches(Mark other) {
        return other.ranges.entrySet().stream().allMatch(range -> {
            BigDecimal own = ranges.get(range.getKey());
            return own != null && own.compareTo(range.getValue()) >= 0;
        });
    }

    Mark max(Mark other) {
        Map<String, BigDecimal> larger = new HashMap<>(ranges);
        other.ranges.forEach((range, value) -> larger.merge(range, value, BigDecimal::max));
        return new Mark(larger, reaches(other) ? secondOpen : other.secondOpen);
    }

    Mark min(Mark other) {
        Map<String, BigDecimal> smaller = new HashMap<>(onlyRangesOf(other).ranges);
        other.ranges.forEach((range, value) -> smaller.computeIfPresent(range, (name, own) -> own.min(value)));
        return new Mark(smaller, other.reaches(this) ? secondOpen : other.secondOpen);
    }

    Mark onlyRangesOf(Mark other) {
        Map<String, BigDecimal> shared = new HashMap<>(ranges);
        shared.keySet().retainAll(other.ranges.keySet());
        return new Mark(shared, secondOpen);
    }

    Mark map(UnaryOperator<BigDecimal> change) {
        Map<String, BigDecimal> changed = new HashMap<>(ranges);
        changed.replaceAll((range, value) -> change.apply(value));
        return new Mark(changed, secondOpen);
    }

    Mark inOpenSecond() {
        return new Mark(ranges, true);
    }
}
