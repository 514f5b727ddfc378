package dev.tidemark.capture.log.postgres.stream;

import dev.tidemark.input.Json;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.Mask;
import dev.tidemark.store.journal.Feed;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a feed records of a table.
 *
 * @param table its name, for users
 * @param columns those whose values each entry has, in this order
 * @param load for a feed of whole rows, the one initial load that it serves; null for a shared feed of keys
 * @param schema for a feed of whole rows, the table's columns at that load
 * @param masks those of the entity, for a feed of whole rows
 * @param layouts where there are masks: the order of each part's columns, which shows when two swap their names
 */
public record FeedSpec(
        String table,
        long oid,
        List<Recorded> columns,
        @Nullable UUID load,
        List<Column> schema,
        Map<String, Mask> masks,
        Map<Long, List<String>> layouts) {
    /**
     * @param modifier the type's length or scale; null if any will do
     * @param collation by which filters judge a whole row's value; null for the default
     * @param hashedAs the column's type if it has a HASH mask
     */
    public record Recorded(
            String name,
            long type,
            @Nullable Integer modifier,
            @Nullable String collation,
            @Nullable ColumnType hashedAs) {}

    public static FeedSpec of(Feed feed) {
        return Json.read(feed.spec(), FeedSpec.class);
    }

    public Feed wanted(Collection<Long> parts) {
        return Feed.wanted(Json.write(this), load != null, parts);
    }

    public List<String> names() {
        return columns.stream().map(Recorded::name).toList();
    }
}
