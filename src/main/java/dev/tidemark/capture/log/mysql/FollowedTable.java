package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.log.mysql.image.Charsets;
import dev.tidemark.capture.log.mysql.image.ImageReader;
import dev.tidemark.capture.log.mysql.image.LoggedColumn;
import dev.tidemark.capture.log.mysql.image.RowLayout;
import dev.tidemark.rows.Mask;
import dev.tidemark.rows.MaskKey;
import dev.tidemark.rows.Masking;
import dev.tidemark.store.journal.Feed;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/** A table as one feed records it: its changed keys, or its whole rows. */
final class FollowedTable {
    private final LoggedTable table;
    private final Feed feed;
    private final @Nullable Feed doubts;
    private final long from;
    private final List<LoggedColumn> columns;
    private final int[] hashed;
    private final Mac mac;
    private final Charsets charsets;
    private @Nullable ImageReader reader;

    /** @param doubts the feed of the writes whose keys the log does not show; null for a feed of whole rows */
    FollowedTable(Feed feed, @Nullable Feed doubts, MaskKey maskKey, Charsets charsets) {
        LoggedTable.Spec spec = LoggedTable.Spec.of(feed);
        VersionSpec versions = spec.versions();
        Map<String, Mask> masks = versions == null ? Map.of() : versions.masks();
        this.table = spec.table();
        this.feed = feed;
        this.doubts = doubts;
        this.charsets = charsets;
        from = versions == null ? 0 : versions.from();
        columns = versions == null ? table.key() : versions.columns();
        hashed = IntStream.range(0, columns.size())
                .filter(place -> masks.containsKey(columns.get(place).name()))
                .toArray();
        mac = maskKey.masking(masks).newMac();
    }

    LoggedTable table() {
        return table;
    }

    Feed feed() {
        return feed;
    }

    @Nullable
    Feed doubts() {
        return doubts;
    }

    boolean hasWholeRows() {
        return doubts == null;
    }

    /** Before its beginning, the table may have had other columns. */
    boolean hasBegunBy(long place) {
        return place >= from;
    }

    boolean hasJson() {
        return columns.stream().anyMatch(column -> column.type().equals("json"));
    }

    /** Fails if the layout has other types than the table. */
    ImageReader reader(RowLayout layout) {
        if (reader == null || !reader.layout().equals(layout)) {
            reader = new ImageReader(layout, columns, charsets, !hasWholeRows());
        }
        return reader;
    }

    byte[][] masked(byte[][] values) {
        for (int place : hashed) {
            if (values[place] != null) {
                values[place] = Masking.hash(mac, new String(values[place], StandardCharsets.UTF_8))
                        .getBytes(StandardCharsets.US_ASCII);
            }
        }
        return values;
    }
}
