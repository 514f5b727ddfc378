package dev.tidemark.sink.iceberg;

import dev.tidemark.capture.RunType;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.sink.StoredRun;
import dev.tidemark.sink.iceberg.files.LiveFile;
import dev.tidemark.sink.iceberg.files.TableEdit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Turns a run's changes into versions, in a table that has a row for each version of a key. */
final class VersionMerge {
    private final StoredRun run;
    private final TableEdit edit;
    private final RunRows rows;
    private final RowIdentity key;
    private final RowIdentity values;
    private final RowIdentity kept;
    private final int validFrom;
    private final int validTo;
    private final long readAt;

    /** The current versions whose keys the run has. */
    private final Map<LiveFile, BitSet> met = new HashMap<>();

    /** One key: its changes in their order, and its current version. */
    private static final class Timeline {
        final List<RunRows.RunRow> changes = new ArrayList<>(1);

        @Nullable
        StructLike current;

        /** Where the current version is stored; null if it is new. */
        @Nullable
        LiveFile file;

        int position;

        /** When the key last changed. */
        long floor = Long.MIN_VALUE;
    }

    VersionMerge(IcebergTarget target, StoredRun run, TableEdit edit) {
        this.run = run;
        this.edit = edit;
        Schema schema = edit.schema();
        rows = new RunRows(run, target, schema);
        key = RowIdentity.ofKey(schema, target, run.schema());
        values = RowIdentity.of(
                schema, target.columnsFor(Column.names(run.schema().columns())));
        kept = RowIdentity.of(schema, RunMerge.leftOut(target, run, schema));
        validFrom = RowIdentity.positionOf(schema, IcebergTarget.VALID_FROM);
        validTo = RowIdentity.positionOf(schema, IcebergTarget.VALID_TO);
        readAt = DateTimeUtil.microsFromInstant(run.readAt());
    }

    void execute() {
        if (run.schema().hasVersions() && run.type() != RunType.INIT && run.type() != RunType.FULL) {
            mergeByShares();
        } else {
            rows.inBatches(this::merge);
        }
        if (run.replaces()) {
            closeAbsentKeys();
        }
    }

    /** All changes of a key must be in one batch, so a large run is read once for each share of its keys. */
    private void mergeByShares() {
        AtomicLong bytes = new AtomicLong();
        Stream.of(Change.values()).forEach(change -> rows.forEach(change, each -> bytes.addAndGet(each.bytes())));
        long shares = bytes.get() / RunRows.BATCH_BYTES + 1;
        LongStream.range(0, shares).forEach(share -> {
            List<RunRows.RunRow> batch = new ArrayList<>();
            Stream.of(Change.values())
                    .forEach(change -> rows.forEach(change, each -> {
                        if (Math.floorMod(
                                        new SplittableRandom(key.of(each.row()).hashCode()).nextLong(), shares)
                                == share) {
                            batch.add(each);
                        }
                    }));
            batch.sort(Comparator.comparingLong(RunRows.RunRow::place));
            merge(batch);
        });
    }

    private void merge(List<RunRows.RunRow> batch) {
        Map<Object, Timeline> timelines = new LinkedHashMap<>();
        batch.forEach(each -> timelines
                .computeIfAbsent(key.of(each.row()), any -> new Timeline())
                .changes
                .add(each));
        key.search(edit.stored(), batch, (file, stored, position) -> {
            Timeline timeline = timelines.get(key.of(stored));
            if (timeline != null) {
                timeline.floor = Math.max(timeline.floor, lastChangeOf(stored));
                if (isCurrent(stored)) {
                    timeline.current = stored;
                    timeline.file = file;
                    timeline.position = position;
                    met.computeIfAbsent(file, any -> new BitSet()).set(position);
                }
            }
        });
        timelines.values().forEach(this::play);
    }

    private void play(Timeline timeline) {
        long known = run.rereads() || run.followsReread() ? timeline.floor : Long.MIN_VALUE;
        for (int at = 0; at < timeline.changes.size(); at++) {
            RunRows.RunRow change = timeline.changes.get(at);
            long time = Objects.requireNonNullElse(change.committedAt(), readAt);
            // Nobody saw a change that its own transaction overwrote, and after a reread the table knows the early
            // ones.
            if (at == timeline.changes.size() - 1
                    || (!Objects.equals(
                                    change.transaction(),
                                    timeline.changes.get(at + 1).transaction())
                            && time > known)) {
                change(timeline, change.change() == Change.DELETE ? null : change.row(), time);
            }
        }
        if (timeline.current != null && timeline.file == null) {
            edit.add(timeline.current);
        }
    }

    /** @param next null for a delete */
    private void change(Timeline timeline, @Nullable StructLike next, long time) {
        StructLike current = timeline.current;
        if (current == null ? next == null : next != null && values.of(current).equals(values.of(next))) {
            return;
        }
        // Each version begins after the one before it, whatever the clocks say.
        timeline.floor = Math.max(time, timeline.floor + 1);
        if (current != null) {
            current.set(validTo, timeline.floor);
            edit.add(current);
            if (timeline.file != null) {
                timeline.file.delete(timeline.position);
            }
        }
        if (next != null) {
            kept.assign(next, current);
            next.set(validFrom, timeline.floor);
        }
        timeline.current = next;
        timeline.file = null;
    }

    private void closeAbsentKeys() {
        for (LiveFile file : edit.stored()) {
            BitSet present = met.getOrDefault(file, new BitSet());
            file.read(edit.schema(), (stored, position) -> {
                if (isCurrent(stored) && !present.get(position)) {
                    stored.set(validTo, Math.max(readAt, lastChangeOf(stored) + 1));
                    edit.add(stored);
                    file.delete(position);
                }
            });
        }
    }

    private boolean isCurrent(StructLike version) {
        return version.get(validTo, Long.class) == null;
    }

    private long lastChangeOf(StructLike version) {
        return Objects.requireNonNullElse(
                version.get(isCurrent(version) ? validFrom : validTo, Long.class), Long.MIN_VALUE);
    }
}
