package dev.tidemark.capture.pointer;

import dev.tidemark.capture.pointer.Span.Edge;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the largest value of a NUMERIC pointer, for each number range. */
record LargestValues(
        PointerDialect dialect, Snapshot snapshot, @Nullable String rangeBy) {
    private static final Pattern BLANK_PADDED = Pattern.compile("(character|char|bpchar)(\\(.*)?");
    private static final String INFINITY = "Infinity";

    /**
     * @param mark the pointer, or what the source holds beyond it
     * @param fallsShort whether the source's values end before the pointer
     */
    record Found(Mark mark, boolean fallsShort) {}

    /** A number range without rows has been archived, and says nothing of its counter. */
    Found behind(Mark pointer, Stamp stamp, List<Filter> filters) {
        Mark largest = largest(pointer, stamp, filters);
        Mark mark = pointer.max(largest);
        requireFew(mark.ranges().size());
        boolean fallsShort = rangeBy == null
                ? !isFunction() && !largest.reaches(pointer)
                : !largest.reaches(pointer.onlyRangesOf(largest));
        return new Found(mark, fallsShort);
    }

    /** Looks only from the pointer on where that is one value, which spares a view or a function most of its work. */
    private Mark largest(Mark pointer, Stamp stamp, List<Filter> filters) {
        if (stamp instanceof FallbackStamp both) {
            return largest(pointer, both.first(), filters)
                    .max(largest(
                            pointer,
                            both.fallback(),
                            and(filters, List.of(both.first().empty()))));
        }
        BigDecimal known = rangeBy == null ? pointer.ranges().get(Mark.ONLY) : null;
        // A function gets the lower end as a delta spells it, which may be the only one that it knows.
        List<Filter> wanted = known == null
                ? filters
                : and(filters, stamp.within(new Span<>(new Edge<>(known, !isFunction()), null)));
        String column = stamp.columns().get(0).name();
        Map<String, String> largest = read(column, wanted);
        if (!stamp.inDigits() && largest.containsValue(INFINITY)) {
            largest = read(column, and(wanted, List.of(Filter.of(column, Filter.Op.LT, INFINITY))));
        }
        Map<String, BigDecimal> values = new HashMap<>();
        largest.forEach((range, text) -> {
            Stamp.Place place = stamp.read(name -> text);
            if (place != null) {
                values.put(range, place.order());
            }
        });
        return new Mark(values, false);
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
                    largest.put(rangeBy == null ? Mark.ONLY : range(rangeBy, rows.text(1)), value);
                    requireFew(largest.size());
                }
            }
        }
        return largest;
    }

    private String range(String column, @Nullable String value) {
        if (value == null) {
            return Notation.NULL_RANGE;
        }
        if (value.equals(Notation.NULL_RANGE)) {
            throw ProblemCode.INVALID_VALUE.because("The column '" + column
                    + "' holds the text that names the range of NULL. Replace it in a view or a query.");
        }
        boolean padded = BLANK_PADDED
                .matcher(snapshot.relation().column(column).sourceType())
                .matches();
        return padded ? value.stripTrailing() : value;
    }

    private void requireFew(int ranges) {
        if (ranges > Notation.MOST_RANGES) {
            throw ProblemCode.INVALID_VALUE.because("The column '" + rangeBy + "' has more than " + Notation.MOST_RANGES
                    + " values, and each needs a pointer. Choose a coarser delta.rangeBy, or another method.");
        }
    }

    static List<Filter> and(List<Filter> some, List<Filter> more) {
        return Stream.concat(some.stream(), more.stream()).toList();
    }
}
