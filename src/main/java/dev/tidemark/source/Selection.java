package dev.tidemark.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One read of a snapshot. All names are exact.
 *
 * @param flags each adds a boolean column behind {@code columns}: true where the row matches, else false
 * @param filters all must match
 * @param key the columns to sort by, ascending, in the source's own order; empty for any order
 * @param after only rows behind this key, in the spelling of {@code Row.text}, and rows with a NULL in their key, which
 *     must still fail the run; empty for all rows
 * @param thenDescending columns that order the rows of one key, NULL last
 */
public record Selection(
        List<String> columns,
        List<Filter> flags,
        List<Filter> filters,
        List<String> key,
        List<String> after,
        List<String> thenDescending,
        @Nullable Integer limit) {

    public static Selection of(List<String> columns, List<Filter> filters) {
        return new Selection(columns, List.of(), filters, List.of(), List.of(), List.of(), null);
    }

    public Selection inKeyOrder(List<String> keyColumns, List<String> afterKey) {
        return new Selection(columns, flags, filters, keyColumns, afterKey, thenDescending, limit);
    }

    public Selection thenDescendingBy(List<String> tieBreakers) {
        return new Selection(columns, flags, filters, key, after, tieBreakers, limit);
    }

    public Selection flagging(List<Filter> conditions) {
        return new Selection(columns, conditions, filters, key, after, thenDescending, limit);
    }

    public Selection first(int rows) {
        return new Selection(columns, flags, filters, key, after, thenDescending, rows);
    }
}
