package dev.tidemark.sink.iceberg;

import dev.tidemark.input.Json;
import dev.tidemark.sink.Bookmark;
import dev.tidemark.sink.iceberg.files.TableEdit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Keeps a table's bookmark in the summary of each snapshot, so that it follows a rollback. Every change of the bookmark
 * is a snapshot, since a REST catalog swaps conditionally only when the current snapshot changes.
 */
final class SnapshotBookmarks {
    private static final String RUN = "tidemark.run";
    private static final String BOOKMARK = "tidemark.bookmark";

    private SnapshotBookmarks() {}

    static Optional<Bookmark> read(Table table) {
        // Another engine may have compacted the table and expired all our snapshots, so a property has the bookmark
        // too.
        Optional<Bookmark> whole =
                Optional.ofNullable(table.properties().get(BOOKMARK)).map(json -> Json.read(json, Bookmark.class));
        for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
            Bookmark brief = of(snapshot).orElse(null);
            if (brief != null) {
                return Optional.of(brief.with(brief.owner(), whole.orElse(brief).details()));
            }
        }
        return whole;
    }

    /** It lacks the details, and is empty for another engine's snapshot. */
    static Optional<Bookmark> of(Snapshot snapshot) {
        return Optional.ofNullable(snapshot.summary().get(BOOKMARK)).map(json -> Json.read(json, Bookmark.class));
    }

    /** The summary of a snapshot that holds no new run. Readers load all summaries, so it lacks the details. */
    static Map<String, String> summary(Bookmark bookmark) {
        return Map.of(BOOKMARK, Json.write(bookmark.with(bookmark.owner(), Bookmark.Details.NONE)));
    }

    static void commitRun(Table table, TableEdit edit, Bookmark bookmark) {
        Map<String, String> summary = new HashMap<>(summary(bookmark));
        summary.put(RUN, Long.toString(bookmark.run()));
        edit.commit(summary);
        table.updateProperties().set(BOOKMARK, Json.write(bookmark)).commit();
    }

    /** Stages a snapshot that changes no row. */
    static void write(Table table, Bookmark bookmark) {
        AppendFiles nothing = table.newFastAppend();
        summary(bookmark).forEach(nothing::set);
        nothing.commit();
        table.updateProperties().set(BOOKMARK, Json.write(bookmark)).commit();
    }
}
