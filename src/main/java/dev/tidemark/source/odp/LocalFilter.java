package dev.tidemark.source.odp;

import dev.tidemark.input.Moment;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Row;
import dev.tidemark.source.Filter;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Filters as SQL would judge them, but on our side: SAP can filter by few fields, and not within a delta. */
public final class LocalFilter implements Filter.Renderer<Predicate<Row>> {
    private static final int MOST_VALUES_SENT = 20;
    private static final BigDecimal INFINITE = BigDecimal.ONE.scaleByPowerOfTen(100_000);

    private final EntitySet set;

    private LocalFilter(EntitySet set) {
        this.set = set;
    }

    /** Tests rows whose values are in the order of the set's columns. */
    public static Predicate<Row> matching(EntitySet set, List<Filter> filters) {
        return Filter.all(filters).render(new LocalFilter(set));
    }

    /** Gives a full read's options, with the equalities that SAP can check as well, so that fewer rows travel. */
    static QueryOptions narrowing(EntitySet set, List<Filter> filters) {
        List<String> conditions = new ArrayList<>();
        Set<String> fields = new HashSet<>();
        for (Filter filter : filters) {
            Integer longest = filter.field() == null ? null : set.selectable().get(filter.field());
            List<?> values = filter.value() instanceof List<?> list
                    ? list
                    : Stream.ofNullable(filter.value()).toList();
            if (longest != null
                    && (filter.op() == Filter.Op.EQ || filter.op() == Filter.Op.IN)
                    && values.size() <= MOST_VALUES_SENT
                    && values.stream().allMatch(value -> value instanceof String text && text.length() <= longest)
                    && fields.add(filter.field())) {
                conditions.add(values.stream()
                        .map(value -> filter.field() + " eq " + QueryOptions.literal(value.toString()))
                        .collect(Collectors.joining(" or ", "(", ")")));
            }
        }
        return conditions.isEmpty()
                ? QueryOptions.JSON
                : QueryOptions.JSON.with("$filter", String.join(" and ", conditions));
    }

    @Override
    public Predicate<Row> anyOf(List<Predicate<Row>> parts) {
        return parts.stream().reduce(Predicate::or).orElse(row -> false);
    }

    @Override
    public Predicate<Row> allOf(List<Predicate<Row>> parts) {
        return parts.stream().reduce(Predicate::and).orElse(row -> true);
    }

    @Override
    public Predicate<Row> condition(String field, Filter.Op op, List<String> values) {
        int position = set.positionOf(field);
        if (op == Filter.Op.IS_NULL || op == Filter.Op.NOT_NULL) {
            return row -> row.isNull(position) == (op == Filter.Op.IS_NULL);
        }
        Predicate<String> test = op == Filter.Op.LIKE
                ? new Like(values.get(0))::matches
                : comparison(set.columns().get(position), op, values);
        return row -> {
            String text = row.text(position);
            return text != null && test.test(text);
        };
    }

    private static Predicate<String> comparison(Column column, Filter.Op op, List<String> values) {
        try {
            return switch (column.type()) {
                case TEXT, BINARY -> comparison(op, values, text -> text);
                case BOOLEAN -> comparison(op, values, LocalFilter::truth);
                case TIME -> comparison(op, values, LocalFilter::sinceMidnight);
                case DATE, TIMESTAMP, TIMESTAMP_TZ ->
                    comparison(
                            op,
                            values,
                            text -> Moment.read(text)
                                    .orElseThrow(IllegalArgumentException::new)
                                    .instant(ZoneOffset.UTC));
                default -> comparison(op, values, LocalFilter::number);
            };
        } catch (IllegalArgumentException | DateTimeException e) {
            throw ProblemCode.INVALID_VALUE.because("A filter's value does not fit the column '" + column.name()
                    + "', which is " + column.sourceType() + ". Spell it as the rows do.");
        }
    }

    private static <T extends Comparable<T>> Predicate<String> comparison(
            Filter.Op op, List<String> typed, Function<String, T> parse) {
        List<T> values = typed.stream().map(parse).toList();
        T first = values.get(0);
        Set<T> all = new TreeSet<>(values);
        Predicate<T> test = switch (op) {
            case LT -> value -> value.compareTo(first) < 0;
            case LE -> value -> value.compareTo(first) <= 0;
            case GT -> value -> value.compareTo(first) > 0;
            case GE -> value -> value.compareTo(first) >= 0;
            case BETWEEN -> value -> value.compareTo(first) >= 0 && value.compareTo(values.get(1)) <= 0;
            case NE, NOT_IN -> value -> !all.contains(value);
            default -> all::contains;
        };
        return text -> test.test(parse.apply(text));
    }

    /** NaN is the greatest, as in PostgreSQL. */
    private static BigDecimal number(String text) {
        return switch (text.strip()) {
            case "-Infinity" -> INFINITE.negate();
            case "Infinity" -> INFINITE;
            case "NaN" -> INFINITE.add(INFINITE);
            default -> new BigDecimal(text.strip());
        };
    }

    private static Boolean truth(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "true", "x", "1" -> true;
            case "false", "", "0" -> false;
            default -> throw new IllegalArgumentException("No boolean");
        };
    }

    private static Long sinceMidnight(String text) {
        String time = text.strip().replaceFirst("^(\\d\\d)(\\d\\d)(\\d\\d)$", "$1:$2:$3");
        return time.equals("24:00:00")
                ? Duration.ofDays(1).toNanos()
                : LocalTime.parse(time).toNanoOfDay();
    }
}
