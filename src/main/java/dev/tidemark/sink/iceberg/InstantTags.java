package dev.tidemark.sink.iceberg;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Bookmark;
import dev.tidemark.sink.iceberg.lake.Lake;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * Gives the current snapshots of several tables one name, by which a query reads them at one instant. The tables
 * themselves say whether a tag is due, so any later call makes up for one that was cut short.
 */
record InstantTags(Lakes lakes, Lake lake, IcebergSettings settings) {
    private static final String PREFIX = "tidemark_";
    private static final Pattern OURS = Pattern.compile(PREFIX + "\\d{8}_\\d{6}_\\d{3}");
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd_HHmmss_SSS").withZone(ZoneOffset.UTC);

    /** @param through each table's last run that belongs to the instant */
    void ensure(Map<IcebergTarget, Long> through, Instant now) {
        List<Set<String>> all = new ArrayList<>();
        List<Set<String>> current = new ArrayList<>();
        for (IcebergTarget target : through.keySet()) {
            Table table = lake.read(target.name());
            all.add(tagsOf(table));
            current.add(tagsOfCurrentRun(table));
        }
        if (shared(current).isEmpty()) {
            String oldest = oldestToKeep(shared(all), settings, now);
            through.forEach((target, run) ->
                    lakes.leased(lake, target, () -> tag(lakes.open(lake, target), run, now, oldest)));
        }
    }

    /**
     * A tag keeps its snapshot, so tags have the limit that snapshots have. Only those count that all tables have, since
     * the others are of no use to a query.
     *
     * @param shared sorted, and so in the order of their times
     */
    static String oldestToKeep(NavigableSet<String> shared, IcebergSettings settings, Instant now) {
        // A query may have begun on this one within the last interval.
        String inUse = Objects.requireNonNullElse(shared.floor(name(now.minus(settings.sweepInterval()))), PREFIX);
        return shared.descendingSet().stream()
                .skip(Math.max(0, settings.maxSnapshots() - 2))
                .filter(name -> name.compareTo(inUse) <= 0)
                .findFirst()
                .orElse(PREFIX);
    }

    private static String name(Instant time) {
        return PREFIX + TIME.format(time);
    }

    private static NavigableSet<String> shared(List<Set<String>> tags) {
        NavigableSet<String> shared = new TreeSet<>(tags.isEmpty() ? Set.of() : tags.get(0));
        tags.forEach(shared::retainAll);
        return shared;
    }

    private static Set<String> tagsOf(Table table) {
        return table.refs().entrySet().stream()
                .filter(ref ->
                        ref.getValue().isTag() && OURS.matcher(ref.getKey()).matches())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** Upkeep makes snapshots that change no row, and a tag from before them is as good as a new one. */
    private static Set<String> tagsOfCurrentRun(Table table) {
        Optional<Long> run = SnapshotBookmarks.read(table).map(Bookmark::run);
        return tagsOf(table).stream()
                .filter(name -> table.snapshot(name).equals(table.currentSnapshot())
                        || SnapshotBookmarks.of(table.snapshot(name))
                                .map(Bookmark::run)
                                .equals(run))
                .collect(Collectors.toSet());
    }

    private boolean tag(OpenTable open, long through, Instant now, String oldestToKeep) {
        Table table = open.table();
        // An instance that has stalled must not tag what its successor is halfway through.
        if (SnapshotBookmarks.read(table).filter(held -> held.run() <= through).isEmpty()) {
            throw ProblemCode.TARGET_UNAVAILABLE.because(
                    "Another writer has changed " + open.target().name() + " while it was being tagged.");
        }
        Snapshot snapshot = table.currentSnapshot();
        String name = name(now);
        if (!table.refs().containsKey(name)) {
            // Iceberg counts a tag's age from its snapshot, which in a quiet table is old already.
            long age = Math.max(1, now.toEpochMilli() - snapshot.timestampMillis());
            ManageSnapshots tags = table.manageSnapshots();
            tagsOf(table).stream()
                    .filter(old -> old.compareTo(oldestToKeep) < 0)
                    .forEach(tags::removeTag);
            tags.createTag(name, snapshot.snapshotId())
                    .setMaxRefAgeMs(name, age + settings.snapshotRetention().toMillis())
                    .commit();
        }
        return open.publish();
    }
}
