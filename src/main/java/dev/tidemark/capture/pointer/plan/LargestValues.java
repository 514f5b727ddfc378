package dev.tidemark.capture.pointer.plan;

import dev.tidemark.capture.pointer.column.FallbackColumns;
import dev.tidemark.capture.pointer.column.PointerColumn;
import dev.tidemark.capture.pointer.dialect.PointerDialect;
import dev.tidemark.capture.pointer.watermark.Span;
import dev.tidemark.capture.pointer.watermark.Span.Edge;
import dev.tidemark.capture.pointer.watermark.Watermark;
import dev.tidemark.capture.pointer.watermark.WatermarkFormat;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the largest value of a NUMERIC pointer, for each number range. */
public record LargestValues(
        PointerDialect dialect, Snapshot snapshot, @Nullable String rangeBy) {
    private static final String INFINITY = "Infinity";

    /**
     * @param mark the pointer, or what the source holds beyond it
     * @param fallsShort whether the source's values end before the pointer
     */
    record Found(Watermark mark, boolean fallsShort) {}

    /** A number range without rows has been archived, and says nothing of its counter. */
    Found behind(Watermark pointer, PointerColumn pointerColumn, List<Filter> filters) {
        Watermark largest = largest(pointer, pointerColumn, filters);
        Watermark mark = pointer.max(largest);
        requireFew(mark.ranges().size());
        boolean fallsShort = rangeBy == null
                ? !isFunction() && !largest.reaches(pointer)
                : !largest.reaches(pointer.onlyRangesOf(largest));
        return new Found(mark, fallsShort);
    }

    /** Looks only from the pointer on where that is one value, which spares a view or a function most of its work. */
    private Watermark largest(Watermark pointer, PointerColumn pointerColumn, List<Filter> filters) {
        if (pointerColumn instanceof FallbackColumns both) {
            return largest(pointer, both.first(), filters)
                    .max(largest(
                            pointer,
                            both.fallback(),
                            and(filters, List.of(both.first().empty()))));
        }
        BigDecimal known = rangeBy == null ? pointer.ranges().get(Watermark.ONLY) : null;
        // A function gets the lower end as a delta spells it, which may be the only one that it knows.
        List<Filter> wanted = known == null
                ? filters
                : and(filters, pointerColumn.within(new Span<>(new Edge<>(known, !isFunction()), null)));
        String column = pointerColumn.columns().get(0).name();
        Map<String, String> largest = read(column, wanted);
        if (!pointerColumn.inDigits() && largest.containsValue(INFINITY)) {
            largest = read(column, and(wanted, List.of(Filter.of(column, Filter.Op.LT, INFINITY))));
        }
        Map<String, BigDecimal> values = new HashMap<>();
        largest.forEach((range, text) -> {
            PointerColumn.Place place = pointerColumn.read(name -> text);
            if (place != null) {
                values.put(range, place.order());
            }
        });
        return new Watermark(values, false);
    }

    private boolean isFunction() {
        return snapshot.relation().kind() == Relation.Kind.FUNCTION;
    }

    private Map<String, String> read(String column, List<Filter> filters) {
        Map<String, String> largest = new HashMap<>();
        try (RowCursor rows = dialect.largest(snapshot, column, rangeBy, filters)) {
            while (rows.next()) {
                String value = rows.text(0);
                if (value != null) {
                    largest.put(rangeBy == null ? Watermark.ONLY : range(rangeBy, rows.text(1)), value);
                    requireFew(largest.size());
                }
            }
        }
        return largest;
    }

    private String range(String column, @Nullable String value) {
        if (value == null) {
            return WatermarkFormat.NULL_RANGE;
        }
        if (value.equals(WatermarkFormat.NULL_RANGE)) {
            throw ProblemCode.INVALID_VALUE.because("The column '" + column
                    + "' holds the text that names the range of NULL. Replace it in a view or a query.");
        }
        boolean padded = snapshot.relation().column(column).has(ColumnTrait.BLANK_PADDED);
        return padded ? value.stripTrailing() : value;
    }

    private void requireFew(int ranges) {
        if (ranges > WatermarkFormat.MOST_RANGES) {
            throw ProblemCode.INVALID_VALUE.because(
                    "The column '" + rangeBy + "' has more than " + WatermarkFormat.MOST_RANGES
                            + " values, and each needs a pointer. Choose a coarser delta.rangeBy, or another method.");
        }
    }

    public static List<Filter> and(List<Filter> some, List<Filter> more) {
        return Stream.concat(some.stream(), more.stream()).toList();
    }
}
