package dev.tidemark.capture.pointer.plan;

import dev.tidemark.capture.Delta;
import dev.tidemark.capture.pointer.column.PointerColumn;
import dev.tidemark.capture.pointer.watermark.Scale;
import dev.tidemark.capture.pointer.watermark.SecondScale;
import dev.tidemark.capture.pointer.watermark.Span;
import dev.tidemark.capture.pointer.watermark.Span.Edge;
import dev.tidemark.capture.pointer.watermark.Watermark;
import dev.tidemark.capture.pointer.watermark.WatermarkFormat;
import dev.tidemark.source.Filter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which rows a run reads.
 *
 * @param from the pointer before the run, to which the lower safety interval is still to be applied
 * @param to the last value to read; null for every row, whatever its value
 * @param withEmpty whether rows without a value are read too
 */
public record PointerRange(
        int version, Watermark from, @Nullable Watermark to, boolean withEmpty) {
    static final PointerRange EVERYTHING = new PointerRange(PointerState.VERSION, Watermark.NONE, null, true);
    static final PointerRange NOTHING = between(Watermark.NONE, Watermark.NONE);

    private static final BigDecimal MICROSECOND = new BigDecimal("0.000001");

    public static PointerRange between(Watermark from, Watermark to) {
        return new PointerRange(PointerState.VERSION, from, to, false);
    }

    public static PointerRange read(String json) {
        return PointerState.readVersioned(json, PointerRange.class);
    }

    public PointerRange includingEmpty() {
        return new PointerRange(version, from, to, true);
    }

    public boolean selectsNothing(Delta.Pointer delta) {
        return !withEmpty && spans(delta).isEmpty();
    }

    /** What the run's rows match. Not for bounds that select nothing. */
    public List<Filter> filters(Delta.Pointer delta, PointerColumn pointerColumn) {
        if (to == null) {
            return List.of();
        }
        List<List<Filter>> choices = new ArrayList<>();
        spans(delta).forEach((range, span) -> {
            List<Filter> filters = new ArrayList<>(within(pointerColumn, span));
            String rangeBy = delta.rangeBy();
            if (rangeBy != null) {
                filters.add(
                        0,
                        range.equals(WatermarkFormat.NULL_RANGE)
                                ? Filter.of(rangeBy, Filter.Op.IS_NULL, null)
                                : Filter.of(rangeBy, Filter.Op.EQ, range));
            }
            choices.add(filters);
        });
        if (withEmpty) {
            choices.add(List.of(pointerColumn.empty()));
        }
        return choices.size() == 1
                ? choices.get(0)
                : List.of(Filter.any(choices.stream().map(Filter::all).toList()));
    }

    /** The first value selected where values are whole, else the value behind which the selection starts. */
    Watermark first(Delta.Pointer delta, boolean wholeValues) {
        BigDecimal lower = safetyLower(delta);
        return from.map(pointer -> {
            if (lower.signum() > 0) {
                return pointer.subtract(lower);
            }
            return wholeValues ? SecondScale.whole(pointer).add(BigDecimal.ONE) : pointer;
        });
    }

    /** For each range that may have rows. */
    private Map<String, Span<BigDecimal>> spans(Delta.Pointer delta) {
        Map<String, Span<BigDecimal>> spans = new TreeMap<>();
        Scale scale = Scale.of(delta);
        BigDecimal lower = safetyLower(delta);
        Objects.requireNonNull(to).ranges().forEach((range, upper) -> {
            BigDecimal pointer = from.ranges().get(range);
            Edge<BigDecimal> edge = pointer == null || scale.isBeforeAll(pointer.subtract(lower))
                    ? null
                    : new Edge<>(pointer.subtract(lower), lower.signum() > 0);
            if (edge == null || edge.value().compareTo(upper) < (edge.included() ? 1 : 0)) {
                spans.put(range, new Span<>(edge, Edge.including(upper)));
            }
        });
        return spans;
    }

    /**
     * A pointer that was taken in the middle of a second also selects that whole second's one value again. The outer
     * span is there for the index, and for a function that looks only at its two bounds.
     */
    private List<Filter> within(PointerColumn pointerColumn, Span<BigDecimal> span) {
        Edge<BigDecimal> edge = span.from();
        if (!from.secondOpen() || edge == null || edge.included()) {
            return pointerColumn.within(span);
        }
        BigDecimal second = SecondScale.whole(edge.value());
        List<Filter> filters = new ArrayList<>(
                pointerColumn.within(new Span<>(Edge.excluding(second.subtract(MICROSECOND)), span.to())));
        filters.add(Filter.any(List.of(
                Filter.all(pointerColumn.within(span)),
                Filter.all(pointerColumn.within(new Span<>(Edge.including(second), Edge.including(second)))))));
        return filters;
    }

    private static BigDecimal safetyLower(Delta.Pointer delta) {
        return BigDecimal.valueOf(delta.safetyLower());
    }
}
