package dev.tidemark.source;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One condition on a column, or a group of filters. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@Schema(example = "{\"field\":\"status\",\"op\":\"EQ\",\"value\":\"new\"}")
public record Filter(
        @Schema(description = "The column to test") @Nullable
        String field,

        @Schema(description = "The comparison") @Nullable Op op,

        @Schema(
                description = "What to compare with: a list for IN, NOT_IN and BETWEEN, and nothing for IS_NULL and"
                        + " NOT_NULL")
        @Nullable
        Object value,

        @Schema(description = "In place of a condition: filters of which one must hold") @Nullable
        List<Filter> anyOf,

        @Schema(description = "In place of a condition: filters that must all hold") @Nullable
        List<Filter> allOf) {

    public enum Op {
        EQ,
        NE,
        LT,
        LE,
        GT,
        GE,
        IN,
        NOT_IN,
        BETWEEN,
        LIKE,
        IS_NULL,
        NOT_NULL
    }

    /** Turns a filter into a vendor's language. Values come in the spelling of {@code Row.text}, or as typed. */
    public interface Renderer<T> {
        T condition(String field, Op op, List<String> values);

        T anyOf(List<T> parts);

        T allOf(List<T> parts);
    }

    public static Filter of(String field, Op op, @Nullable Object value) {
        return new Filter(field, op, value, null, null);
    }

    public static Filter any(List<Filter> parts) {
        return new Filter(null, null, null, parts, null);
    }

    public static Filter all(List<Filter> parts) {
        return new Filter(null, null, null, null, parts);
    }

    public <T> T render(Renderer<T> renderer) {
        if (anyOf != null) {
            return renderer.anyOf(
                    anyOf.stream().map(part -> part.render(renderer)).toList());
        }
        if (allOf != null) {
            return renderer.allOf(
                    allOf.stream().map(part -> part.render(renderer)).toList());
        }
        return renderer.condition(Objects.requireNonNull(field), Objects.requireNonNull(op), values());
    }

    /** The columns that this filter reads. */
    public Stream<String> fields() {
        return conditions().map(Filter::field);
    }

    Stream<Filter> conditions() {
        List<Filter> parts = anyOf != null ? anyOf : allOf;
        return parts == null ? Stream.of(this) : parts.stream().flatMap(Filter::conditions);
    }

    List<String> values() {
        Stream<?> values = value instanceof List<?> list ? list.stream() : Stream.ofNullable(value);
        return values.map(one -> one instanceof BigDecimal decimal ? decimal.toPlainString() : one.toString())
                .toList();
    }
}
