package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.log.mysql.image.Charsets;
import dev.tidemark.rows.MaskKey;
import dev.tidemark.store.journal.Chunks;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.Horizon;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a reader records. Behind DDL a feed of whole rows has only gaps: its columns may have moved, and a
 * masked value would be stored as that of another column.
 */
final class FollowedTables {
    private final Chunks chunks;
    private final MaskKey maskKey;
    private final Charsets charsets;
    private final Set<Long> known = new HashSet<>();
    private final Map<Long, String> ended = new HashMap<>();
    private List<FollowedTable> tables = List.of();

    FollowedTables(Chunks chunks, MaskKey maskKey, Charsets charsets) {
        this.chunks = chunks;
        this.maskKey = maskKey;
        this.charsets = charsets;
    }

    void follow(List<Feed> feeds) {
        Map<LoggedTable.Spec, Feed> bySpec =
                feeds.stream().collect(Collectors.toMap(LoggedTable.Spec::of, feed -> feed));
        tables = bySpec.entrySet().stream()
                .filter(feed -> !feed.getKey().doubts())
                .map(feed -> new FollowedTable(
                        feed.getValue(),
                        feed.getKey().versions() != null
                                ? null
                                : Objects.requireNonNull(bySpec.get(
                                        new LoggedTable.Spec(feed.getKey().table(), true, null))),
                        maskKey,
                        charsets))
                .toList();
        for (FollowedTable table : tables) {
            long id = table.feed().id();
            // An earlier reader may have passed the DDL.
            String gap = table.hasWholeRows() && known.add(id)
                    ? chunks.between(id, Horizon.START, Horizon.ALL).gap()
                    : null;
            if (gap != null) {
                end(table, gap);
            }
        }
    }

    /** Those that record the transaction at this place. */
    List<FollowedTable> at(long place) {
        return tables.stream().filter(table -> table.hasBegunBy(place)).toList();
    }

    void end(FollowedTable table, String reason) {
        if (table.hasWholeRows()) {
            ended.putIfAbsent(table.feed().id(), reason);
        }
    }

    /** Why its rows are no longer recorded; null if they are. */
    @Nullable
    String whyEnded(FollowedTable table) {
        return ended.get(table.feed().id());
    }
}
