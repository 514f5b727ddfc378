package dev.tidemark.source;

import dev.tidemark.input.Pointers;
import dev.tidemark.problem.ProblemCode;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.stereotype.Component;

/** Checks filters as users typed them. */
@Component
public class Filters {

    /** Each is counted over a whole list of filters, groups included. */
    @ConfigurationProperties("tidemark.filters")
    record Limits(
            @DefaultValue("200") int maxConditions,
            @DefaultValue("20000") int maxValues) {}

    private final Limits limits;

    Filters(Limits limits) {
        this.limits = limits;
    }

    /** The filters with the exact names that {@code exactName} gives. */
    public List<Filter> resolve(@Nullable List<Filter> typed, UnaryOperator<String> exactName) {
        List<Filter> resolved = resolveAll(Objects.requireNonNullElse(typed, List.of()), exactName);
        List<Filter> conditions = resolved.stream().flatMap(Filter::conditions).toList();
        if (conditions.size() > limits.maxConditions()) {
            throw ProblemCode.TOO_LARGE.because("The filters hold more than " + limits.maxConditions()
                    + " conditions. Use IN, or raise tidemark.filters.max-conditions.");
        }
        if (conditions.stream().mapToInt(condition -> condition.values().size()).sum() > limits.maxValues()) {
            throw ProblemCode.TOO_LARGE.because("The filters hold more than " + limits.maxValues()
                    + " values. Join them in a view, or raise tidemark.filters.max-values.");
        }
        return resolved;
    }

    private static List<Filter> resolveAll(List<Filter> typed, UnaryOperator<String> exactName) {
        return typed.stream().map(filter -> resolveOne(filter, exactName)).toList();
    }

    private static Filter resolveOne(Filter filter, UnaryOperator<String> exactName) {
        long parts = Stream.of(filter.field(), filter.op(), filter.value(), filter.anyOf(), filter.allOf())
                .filter(Objects::nonNull)
                .count();
        if (parts == 1 && filter.anyOf() != null && !filter.anyOf().isEmpty()) {
            return Filter.any(resolveAll(filter.anyOf(), exactName));
        }
        if (parts == 1 && filter.allOf() != null && !filter.allOf().isEmpty()) {
            return Filter.all(resolveAll(filter.allOf(), exactName));
        }
        if (filter.field() == null || filter.op() == null || filter.anyOf() != null || filter.allOf() != null) {
            throw ProblemCode.INVALID_REQUEST.because(
                    "A filter has either field, op and value, or only anyOf or allOf with at least one filter.");
        }
        requireFittingValue(filter.field(), filter.op(), filter.value());
        return Filter.of(exactName.apply(filter.field()), filter.op(), filter.value());
    }

    private static void requireFittingValue(String field, Filter.Op op, @Nullable Object value) {
        int listed = value instanceof List<?> list && list.stream().allMatch(Filters::isScalar) ? list.size() : 0;
        String lacking = switch (op) {
            case IS_NULL, NOT_NULL -> value == null ? null : "no value";
            case IN, NOT_IN -> listed > 0 ? null : "a list of one or more texts, numbers or booleans";
            case BETWEEN -> listed == 2 ? null : "a list of two values";
            default -> isScalar(value) ? null : "one text, number or boolean (for NULL use IS_NULL or NOT_NULL)";
        };
        if (lacking != null) {
            throw ProblemCode.INVALID_REQUEST.because(
                    "The filter " + op + " on '" + field + "' takes " + lacking + ".");
        }
    }

    private static boolean isScalar(@Nullable Object value) {
        return value instanceof BigDecimal decimal
                ? Pointers.isPrintable(decimal)
                : value instanceof String || value instanceof Number || value instanceof Boolean;
    }
}
