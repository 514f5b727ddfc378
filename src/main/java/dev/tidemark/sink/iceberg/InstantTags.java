package dev.tidemark.sink.iceberg;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Bookmark;
import dev.tidemark.sink.iceberg.lake.Lake;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * Gives the current snapshots of several tables one name, by which a query reads them at one instant. The tables
 * themselves say whether a tag is due, so any later call makes up for one that was cut short.
 */
record InstantTags(Lakes lakes, Lake lake, Duration retention) {
    private static final String PREFIX = "tidemark_";
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd_HHmmss_SSS").withZone(ZoneOffset.UTC);

    /** @param through each table's last run that belongs to the instant */
    void ensure(Map<IcebergTarget, Long> through, Instant now) {
        if (!lake.call(() -> shareATag(through.keySet()))) {
            through.forEach((target, run) -> lakes.leased(lake, target, () -> tag(lakes.open(lake, target), run, now)));
        }
    }

    private boolean shareATag(Collection<IcebergTarget> targets) {
        Set<String> shared = null;
        for (IcebergTarget target : targets) {
            Set<String> tags = tagsOfCurrentRun(lake.catalog().tables().loadTable(target.name()));
            if (shared != null) {
                tags.retainAll(shared);
            }
            if (tags.isEmpty()) {
                return false;
            }
            shared = tags;
        }
        return true;
    }

    /** Upkeep makes snapshots that change no row, and a tag from before them is as good as a new one. */
    private static Set<String> tagsOfCurrentRun(Table table) {
        Optional<Long> run = SnapshotBookmarks.read(table).map(Bookmark::run);
        return table.refs().keySet().stream()
                .filter(name -> name.startsWith(PREFIX))
                .filter(name -> table.snapshot(name).equals(table.currentSnapshot())
                        || SnapshotBookmarks.of(table.snapshot(name))
                                .map(Bookmark::run)
                                .equals(run))
                .collect(Collectors.toCollection(HashSet::new));
    }

    private boolean tag(OpenTable open, long through, Instant now) {
        Table table = open.table();
        // An instance that has stalled must not tag what its successor is halfway through.
        if (SnapshotBookmarks.read(table).filter(held -> held.run() <= through).isEmpty()) {
            throw ProblemCode.TARGET_UNAVAILABLE.because(
                    "Another writer has changed " + open.target().name() + " while it was being tagged.");
        }
        Snapshot snapshot = table.currentSnapshot();
        String name = PREFIX + TIME.format(now);
        if (!table.refs().containsKey(name)) {
            // Iceberg counts a tag's age from its snapshot, which in a quiet table is old already.
            long age = Math.max(1, now.toEpochMilli() - snapshot.timestampMillis());
            table.manageSnapshots()
                    .createTag(name, snapshot.snapshotId())
                    .setMaxRefAgeMs(name, age + retention.toMillis())
                    .commit();
        }
        return open.publish();
    }
}
