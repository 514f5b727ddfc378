package dev.tidemark.sink.iceberg;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.iceberg.files.OwnFiles;
import dev.tidemark.sink.iceberg.files.TableEdit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Compacts tables, expires their snapshots, and removes the files of ours that no snapshot needs. */
@Component
class TableUpkeep {
    private static final Logger LOG = LoggerFactory.getLogger(TableUpkeep.class);

    private final IcebergSettings settings;
    private final Clock clock;

    /** By the tables' locations. An instance that knows nothing of a table does all its upkeep at once. */
    private final Map<String, Instant> nextSweep = new ConcurrentHashMap<>();

    private final Map<String, Long> examinedSnapshot = new ConcurrentHashMap<>();

    TableUpkeep(IcebergSettings settings, Clock clock) {
        this.settings = settings;
        this.clock = clock;
    }

    IcebergSettings settings() {
        return settings;
    }

    /** A failure is only logged, since it must not stop the feed. */
    void doWhatIsDue(OpenTable open) {
        String location = open.table().location();
        try {
            open.lake().call(() -> {
                long snapshot = open.table().currentSnapshot().snapshotId();
                if (!Objects.equals(examinedSnapshot.put(location, snapshot), snapshot)) {
                    compact(open);
                }
                if (!nextSweep.getOrDefault(location, Instant.MIN).isAfter(clock.instant())) {
                    nextSweep.put(location, clock.instant().plus(settings.sweepInterval()));
                    expire(open.table(), keptSince(open.table(), settings, clock.instant()));
                    sweep(open);
                }
                return true;
            });
        } catch (Problem problem) {
            LOG.warn("Could not compact or clean {}: {} {}", open.target().name(), problem.code(), problem.detail());
        }
    }

    /** Has the files of an attempt that failed removed before the next one. */
    void sweepSoon(Table table) {
        nextSweep.remove(table.location());
    }

    /** Stages the end of all snapshots but the current one, of tags and branches too. */
    static void forgetThePast(Table table) {
        table.refs().forEach((name, ref) -> {
            if (ref.isTag()) {
                table.manageSnapshots().removeTag(name).commit();
            } else if (!name.equals(SnapshotRef.MAIN_BRANCH)) {
                table.manageSnapshots().removeBranch(name).commit();
            }
        });
        if (!collectsGarbage(table)) {
            throw ProblemCode.TARGET_ERROR.because("Old snapshots of " + table.name()
                    + " hold values that must go, and its property gc.enabled forbids that. Remove the property.");
        }
        // Manifests keep the bounds and partitions of the files that a snapshot has removed, until they are rewritten.
        RewriteManifests rewrite = table.rewriteManifests().clusterBy(file -> "");
        SnapshotBookmarks.summary(SnapshotBookmarks.read(table).orElseThrow()).forEach(rewrite::set);
        rewrite.commit();
        ExpireSnapshots expiry = table.expireSnapshots().cleanupLevel(ExpireSnapshots.CleanupLevel.NONE);
        for (Snapshot snapshot : table.snapshots()) {
            if (snapshot.snapshotId() != table.currentSnapshot().snapshotId()) {
                expiry.expireSnapshotId(snapshot.snapshotId());
            }
        }
        expiry.commit();
    }

    /**
     * Publishes what is staged, and removes the files that are then unused. A stalled instance may be about to commit
     * some of them, so a new snapshot goes first: after it, every commit that began before the listing fails.
     *
     * @return false if the table has changed meanwhile
     */
    static boolean sweep(OpenTable open) {
        Table table = open.table();
        Set<String> unused = new HashSet<>();
        // A relative has a catalog of its own, which that snapshot does not reach.
        if (collectsGarbage(table)
                && (open.lake().catalog().isShared() || !open.signs().hasLivingRelative())) {
            for (FileInfo file : open.lake().io().listPrefix(table.location() + "/")) {
                if (OwnFiles.includes(file.location())) {
                    unused.add(file.location());
                }
            }
            removeUsed(table, unused);
        }
        if (!unused.isEmpty()) {
            SnapshotBookmarks.write(table, SnapshotBookmarks.read(table).orElseThrow());
        }
        if (!open.publish()) {
            return false;
        }
        unused.forEach(table.io()::deleteFile);
        return true;
    }

    private static void compact(OpenTable open) {
        Table table = open.table();
        try (TableEdit edit = new TableEdit(table, open.target().copies(), List.of())) {
            if (edit.compact(
                    SnapshotBookmarks.summary(SnapshotBookmarks.read(table).orElseThrow()))) {
                open.publish();
            }
        }
    }

    /** From when on a table's snapshots stay. A query gets at least one sweep's interval, however fast commits come. */
    static Instant keptSince(Table table, IcebergSettings settings, Instant now) {
        Instant retained = now.minus(settings.snapshotRetention());
        return StreamSupport.stream(SnapshotUtil.currentAncestors(table).spliterator(), false)
                .skip(Math.max(0, settings.maxSnapshots() - 1))
                .findFirst()
                .map(oldest -> Collections.min(
                        List.of(Instant.ofEpochMilli(oldest.timestampMillis()), now.minus(settings.sweepInterval()))))
                .filter(retained::isBefore)
                .orElse(retained);
    }

    /** The snapshot that was current at that time stays, since a query may have begun on it just then. */
    static void expire(Table table, Instant before) {
        for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
            if (collectsGarbage(table) && snapshot.timestampMillis() <= before.toEpochMilli()) {
                table.expireSnapshots()
                        .expireOlderThan(snapshot.timestampMillis())
                        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
                        .commit();
                return;
            }
        }
    }

    private static boolean collectsGarbage(Table table) {
        return PropertyUtil.propertyAsBoolean(table.properties(), TableProperties.GC_ENABLED, true);
    }

    /** Goes by the files' names, which are unique, since other engines may spell the same folder differently. */
    private static void removeUsed(Table table, Set<String> locations) {
        Map<String, String> byName = locations.stream()
                .collect(Collectors.toMap(TableUpkeep::nameOf, location -> location, (one, other) -> one));
        Set<String> manifests = new HashSet<>();
        for (Snapshot snapshot : table.snapshots()) {
            byName.remove(nameOf(snapshot.manifestListLocation()));
            for (ManifestFile manifest : snapshot.allManifests(table.io())) {
                if (manifests.add(manifest.path())) {
                    byName.remove(nameOf(manifest.path()));
                    try (ManifestReader<? extends ContentFile<?>> files = manifest.content() == ManifestContent.DATA
                            ? ManifestFiles.read(manifest, table.io(), table.specs())
                            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
                        files.forEach(file -> byName.remove(nameOf(file.location())));
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                }
            }
        }
        locations.retainAll(new HashSet<>(byName.values()));
    }

    private static String nameOf(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }
}
