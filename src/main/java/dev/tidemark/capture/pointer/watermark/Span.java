package dev.tidemark.capture.pointer.watermark;

import dev.tidemark.source.Filter;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values between two edges. A missing edge is no limit. */
public record Span<T>(@Nullable Edge<T> from, @Nullable Edge<T> to) {

    public record Edge<T>(T value, boolean included) {

        public static <T> Edge<T> including(T value) {
            return new Edge<>(value, true);
        }

        public static <T> Edge<T> excluding(T value) {
            return new Edge<>(value, false);
        }

        public <R> Edge<R> map(Function<T, R> change) {
            return new Edge<>(change.apply(value), included);
        }

        public Filter asLower(String column) {
            return Filter.of(column, included ? Filter.Op.GE : Filter.Op.GT, value);
        }

        public Filter asUpper(String column) {
            return Filter.of(column, included ? Filter.Op.LE : Filter.Op.LT, value);
        }
    }

    public <R> Span<R> map(Function<T, R> change) {
        return mapEdges(edge -> edge.map(change), edge -> edge.map(change));
    }

    <R> Span<R> mapEdges(Function<Edge<T>, Edge<R>> lower, Function<Edge<T>, Edge<R>> upper) {
        return new Span<>(from == null ? null : lower.apply(from), to == null ? null : upper.apply(to));
    }

    /** With no lower edge of its own, the span starts behind the value that stands for none. */
    public Span<T> behind(T none) {
        return from == null ? new Span<>(Edge.excluding(none), to) : this;
    }

    public List<Filter> on(String column) {
        return Stream.of(from == null ? null : from.asLower(column), to == null ? null : to.asUpper(column))
                .filter(Objects::nonNull)
                .toList();
    }
}
