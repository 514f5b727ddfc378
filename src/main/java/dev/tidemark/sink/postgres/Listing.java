package dev.tidemark.sink.postgres;

import dev.tidemark.source.Filter;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Rows of a target to page through.
 *
 * @param order columns that are unique together and never NULL
 * @param shape turns a row's values, by column, into what the caller sees
 */
public record Listing(
        String query, List<String> order, List<Filter> filters, UnaryOperator<Map<String, Object>> shape) {

    public static Listing of(String query, List<String> order) {
        return new Listing(query, order, List.of(), UnaryOperator.identity());
    }

    public Listing where(List<Filter> conditions) {
        return new Listing(query, order, conditions, shape);
    }

    public Listing shaped(UnaryOperator<Map<String, Object>> reshape) {
        return new Listing(query, order, filters, reshape);
    }
}
