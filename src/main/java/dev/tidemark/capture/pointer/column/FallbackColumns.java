package dev.tidemark.capture.pointer.column;

import dev.tidemark.capture.pointer.watermark.Span;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Filter;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pointer column, and another that counts where the first is empty. Unlike COALESCE, this can use an index on each. */
public record FallbackColumns(PointerColumn first, PointerColumn fallback) implements PointerColumn {

    @Override
    public List<Column> columns() {
        return Stream.concat(first.columns().stream(), fallback.columns().stream())
                .distinct()
                .toList();
    }

    @Override
    public List<Filter> within(Span<BigDecimal> span) {
        Filter fallenBack = Filter.all(List.of(first.empty(), Filter.all(fallback.within(span))));
        return List.of(Filter.any(List.of(Filter.all(first.within(span)), fallenBack)));
    }

    @Override
    public Filter empty() {
        return Filter.all(List.of(first.empty(), fallback.empty()));
    }

    @Override
    public @Nullable Place read(Values row) {
        Place place = first.read(row);
        return place == null ? fallback.read(row) : place;
    }

    @Override
    public boolean inDigits() {
        return first.inDigits() || fallback.inDigits();
    }
}
