package dev.tidemark.capture.pointer.watermark;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * How far a pointer column has been read, in the method's unit: counts, days since 1970 or seconds since 1970.
 *
 * @param ranges the value for each number range, or for {@link #ONLY} alone; a range without one is at minus infinity
 * @param secondOpen whether the place's second was still running, so that a writer who cuts off fractions may yet have
 *     stamped a row with that whole second
 */
public record Watermark(Map<String, BigDecimal> ranges, boolean secondOpen) {
    public static final String ONLY = "";
    public static final Watermark NONE = new Watermark(Map.of(), false);

    public Watermark {
        ranges = Collections.unmodifiableMap(new TreeMap<>(ranges));
    }

    public static Watermark at(BigDecimal value) {
        return new Watermark(Map.of(ONLY, value), false);
    }

    public boolean reaches(Watermark other) {
        return other.ranges.entrySet().stream().allMatch(range -> {
            BigDecimal own = ranges.get(range.getKey());
            return own != null && own.compareTo(range.getValue()) >= 0;
        });
    }

    public Watermark max(Watermark other) {
        Map<String, BigDecimal> larger = new HashMap<>(ranges);
        other.ranges.forEach((range, value) -> larger.merge(range, value, BigDecimal::max));
        return new Watermark(larger, reaches(other) ? secondOpen : other.secondOpen);
    }

    public Watermark min(Watermark other) {
        Map<String, BigDecimal> smaller = new HashMap<>(onlyRangesOf(other).ranges);
        other.ranges.forEach((range, value) -> smaller.computeIfPresent(range, (name, own) -> own.min(value)));
        return new Watermark(smaller, other.reaches(this) ? secondOpen : other.secondOpen);
    }

    public Watermark onlyRangesOf(Watermark other) {
        Map<String, BigDecimal> shared = new HashMap<>(ranges);
        shared.keySet().retainAll(other.ranges.keySet());
        return new Watermark(shared, secondOpen);
    }

    public Watermark map(UnaryOperator<BigDecimal> change) {
        Map<String, BigDecimal> changed = new HashMap<>(ranges);
        changed.replaceAll((range, value) -> change.apply(value));
        return new Watermark(changed, secondOpen);
    }

    public Watermark inOpenSecond() {
        return new Watermark(ranges, true);
    }
}
