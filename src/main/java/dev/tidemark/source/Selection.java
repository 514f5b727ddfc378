package dev.tidemark.source;

import dev.tidemark.rows.KeyRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One read of a snapshot. All names are exact.
 *
 * @param flags each adds a boolean column behind {@code columns}: true where the row matches, else false
 * @param filters all must match
 * @param key the columns to sort by, ascending, in the source's own order; empty for any order
 */
public record Selection(
        List<String> columns,
        List<Filter> flags,
        List<Filter> filters,
        List<String> key,
        KeyRange range,
        @Nullable Integer limit) {

    public static Selection of(List<String> columns, List<Filter> filters) {
        return new Selection(columns, List.of(), filters, List.of(), KeyRange.ALL, null);
    }

    public Selection inKeyOrder(List<String> keyColumns, List<String> afterKey) {
        return new Selection(columns, flags, filters, keyColumns, new KeyRange(afterKey, List.of()), limit);
    }

    public Selection within(KeyRange keys) {
        return new Selection(columns, flags, filters, key, keys, limit);
    }

    public Selection flagging(List<Filter> conditions) {
        return new Selection(columns, conditions, filters, key, range, limit);
    }

    public Selection first(int rows) {
        return new Selection(columns, flags, filters, key, range, rows);
    }

    public List<String> after() {
        return range.after();
    }
}
