package dev.tidemark.sink.iceberg;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.Bookmark;
import dev.tidemark.sink.LiveRows;
import dev.tidemark.sink.RowDifferences;
import dev.tidemark.sink.Sink;
import dev.tidemark.sink.SinkTable;
import dev.tidemark.sink.StoredRun;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.iceberg.files.TableEdit;
import dev.tidemark.sink.iceberg.lake.CatalogFileIO;
import dev.tidemark.sink.iceberg.lake.Lake;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Tables in one lake. Each call stages its changes in memory and new files, and publishes them with one swap. */
final class IcebergSink implements Sink {
    private final Lakes lakes;
    private final Lake lake;
    private final TableUpkeep upkeep;
    private final Clock clock;
    private final Map<SubscriptionId, IcebergTarget> targets;

    IcebergSink(Lakes lakes, Lake lake, TableUpkeep upkeep, Clock clock, List<IcebergTarget> targets) {
        this.lakes = lakes;
        this.lake = lake;
        this.upkeep = upkeep;
        this.clock = clock;
        this.targets = targets.stream().collect(Collectors.toMap(IcebergTarget::id, target -> target));
    }

    @Override
    public SinkTable describe(SubscriptionId table) {
        IcebergTarget target = target(table);
        return new SinkTable(
                "the table " + target.name() + " in '" + lake.name() + "'",
                target.mode() == TargetDefinition.Mode.APPEND,
                false);
    }

    @Override
    public void attach(SubscriptionId table, BiConsumer<Bookmark, List<String>> register) {
        IcebergTarget target = target(table);
        lakes.leased(lake, target, () -> {
            OpenTable open = lakes.open(lake, target);
            Bookmark bookmark = takeOver(open);
            Partitioning.apply(open.table(), target.partitionBy());

            register.accept(
                    bookmark,
                    bookmark.run() == 0 && hasRows(open.table()) && !target.keepsHistory()
                            ? List.of(
                                    "The table held rows already. A replacing run, such as an initial load, replaces them.")
                            : List.of());
            return open.publish();
        });
    }

    @Override
    public boolean isOccupied(SubscriptionId table) {
        IcebergTarget target = target(table);
        return lake.call(() -> {
            Table stored;
            try {
                stored = lake.catalog().tables().loadTable(target.name());
            } catch (CatalogFileIO.ReadFailure failure) {
                throw failure;
            } catch (NoSuchTableException | NotFoundException gone) {
                return false;
            }
            return SnapshotBookmarks.read(stored)
                    .map(found -> !found.isFrom(table)
                            || !(found.installation()
                                            .equals(Bookmark.start(lakes.owner(target))
                                                    .installation())
                                    || lakes.signs(lake, target.name()).isRelative(found.installation())))
                    .orElseGet(() -> hasRows(stored));
        });
    }

    @Override
    public Optional<Bookmark> bookmark(SubscriptionId table) {
        IcebergTarget target = target(table);
        return lakes.tryLeased(lake, List.of(target), () -> {
            OpenTable open = lakes.open(lake, target);
            Optional<Bookmark> found = SnapshotBookmarks.read(open.table());
            if (found.filter(other -> !other.owner().equals(lakes.owner(target))
                            && !open.signs().isRelative(other.installation()))
                    .isPresent()) {
                throw ProblemCode.CONFLICT.because("Another installation or subscription has taken "
                        + describe(table).claim() + ". PUT this target again to take it back.");
            }
            Bookmark bookmark = takeOver(open);
            if (found.isEmpty()) {
                Partitioning.apply(open.table(), target.partitionBy());
            }
            if (!open.publish()) {
                return Optional.empty();
            }
            upkeep.doWhatIsDue(open);
            return Optional.of(bookmark);
        });
    }

    @Override
    public List<List<Commit>> batches(List<Commit> commits) {
        if (!tagsInstants()) {
            return List.of(commits);
        }
        return List.copyOf(commits.stream()
                .collect(Collectors.groupingBy(
                        commit -> commit.run().subscription(), LinkedHashMap::new, Collectors.toList()))
                .values());
    }

    @Override
    public boolean tagsInstants() {
        return !lake.call(lake.catalog()::commitsTogether);
    }

    @Override
    public void tagInstant(Map<SubscriptionId, Long> through) {
        Map<IcebergTarget, Long> tables = new LinkedHashMap<>();
        through.forEach((table, run) -> tables.put(target(table), run));
        new InstantTags(lakes, lake, upkeep.settings()).ensure(tables, clock.instant());
    }

    @Override
    public Outcome commit(List<Commit> commits) {
        List<IcebergTarget> written = commits.stream()
                .map(commit -> commit.run().subscription())
                .distinct()
                .map(this::target)
                .toList();
        return lakes.tryLeased(lake, written, () -> {
                    Map<SubscriptionId, OpenTable> tables = new LinkedHashMap<>();
                    written.forEach(target -> tables.put(target.id(), lakes.open(lake, target)));
                    Optional<Outcome> outcome = Optional.empty();
                    try {
                        outcome = commit(commits, tables);
                        return outcome;
                    } finally {
                        if (outcome.isEmpty()) {
                            tables.values().forEach(open -> upkeep.sweepSoon(open.table()));
                        }
                    }
                })
                .orElseGet(Overtaken::new);
    }

    @Override
    public void erase(SubscriptionId table, List<String> columns, long throughRun) {
        IcebergTarget target = target(table);
        SubscribedTable subscribed = target.subscribed();
        lakes.leased(lake, target, () -> {
            OpenTable open = lakes.open(lake, target);
            Bookmark bookmark = SnapshotBookmarks.read(open.table())
                    .filter(found -> found.owner().equals(lakes.owner(target)))
                    .orElse(null);
            if (bookmark == null) {
                return true;
            }
            // A masked column may have had the name of one that has left the source.
            List<String> fields = bookmark.details().columns().keySet().stream()
                    .filter(field ->
                            columns.contains(field) || !subscribed.allColumns().contains(field))
                    .filter(field -> bookmark.run() <= throughRun
                            && !subscribed.schema().key().contains(field))
                    .toList();
            new ColumnEraser(open).erase(target.columnsFor(fields), bookmark);
            return TableUpkeep.sweep(open);
        });
    }

    @Override
    public RowDifferences compare(SubscriptionId table, LiveRows rows) {
        IcebergTarget target = target(table);
        if (target.mode() != TargetDefinition.Mode.OVERWRITE) {
            throw Sink.incomparable();
        }
        return new TableComparison(lake, target, lake.read(target.name()), rows).execute();
    }

    private Optional<Outcome> commit(List<Commit> commits, Map<SubscriptionId, OpenTable> tables) {
        Map<SubscriptionId, Bookmark> moved = new LinkedHashMap<>();
        for (Commit commit : commits) {
            OpenTable open = Objects.requireNonNull(tables.get(commit.run().subscription()));
            Bookmark held = SnapshotBookmarks.read(open.table())
                    .filter(commit.expected()::isAt)
                    .orElse(null);
            if (held == null) {
                return Optional.empty();
            }
            try {
                moved.put(open.target().id(), stage(open.table(), open.target(), commit.run(), held));
            } catch (Problem problem) {
                throw problem.with("run", commit.run().number())
                        .with("entity", open.target().id().entity());
            }
        }
        // Writing may have taken long, and an elder may have come back meanwhile.
        tables.values().forEach(open -> lakes.signs(lake, open.target().name()).claim());
        try {
            lake.catalog()
                    .publish(tables.values().stream().map(OpenTable::staged).toList());
        } catch (CommitFailedException overtaken) {
            return Optional.empty();
        }
        tables.values().forEach(open -> open.announce(open.staged().published()));
        return Optional.of(new Committed(moved));
    }

    private Bookmark stage(Table table, IcebergTarget target, StoredRun run, Bookmark held) {
        SchemaEvolution evolution = new SchemaEvolution(table, target);
        List<String> warnings = new ArrayList<>(evolution.fit(run));
        if (target.keepsHistory() && run.isFolded()) {
            warnings.add(
                    "The runs up to " + run.number()
                            + " were applied as one, since the target had refused the first. Their earlier versions are missing.");
        }
        Map<String, String> columns =
                withColumns(target, run.schema(), held.details().columns());
        Bookmark moved = held.after(run, clock.instant(), new Bookmark.Details(columns, 0, 0, warnings));
        try {
            write(table, target, run, moved);
        } catch (RowParser.UnfitValue first) {
            evolution.add(Map.of(IcebergTarget.UNFIT, Types.StringType.get()));
            upkeep.sweepSoon(table);
            write(table, target, run, moved);
        }
        return moved;
    }

    private static void write(Table table, IcebergTarget target, StoredRun run, Bookmark moved) {
        try (TableEdit edit = new TableEdit(
                table, target.copies(), target.columnsFor(run.schema().key()))) {
            switch (target.mode()) {
                case HISTORY -> new VersionMerge(target, run, edit).execute();
                case OVERWRITE -> new RunMerge(target, run.latest(), edit).execute();
                case APPEND -> new RunMerge(target, run, edit).execute();
            }
            SnapshotBookmarks.commitRun(table, edit, moved);
        }
    }

    /**
     * Stages what makes the table this subscription's. A relative's bookmark counts too: its run is either on record
     * here, or shows that a load is needed.
     */
    private Bookmark takeOver(OpenTable open) {
        IcebergTarget target = open.target();
        Table table = open.table();
        String owner = lakes.owner(target);
        Optional<Bookmark> found = SnapshotBookmarks.read(table);
        Optional<Bookmark> valid = found.filter(
                other -> other.owner().equals(Bookmark.owner(other.installation(), target.id(), target.layout()))
                        && (other.owner().equals(owner) || open.signs().isRelative(other.installation())));
        Map<String, String> known =
                found.map(other -> other.details().columns()).orElse(Map.of());
        RowSchema schema = target.subscribed().schema();
        Map<String, String> columns = withColumns(target, schema, known);
        if (valid.isEmpty() || !columns.equals(known)) {
            // A new column that is NULL everywhere comes with no run, and must be added all the same.
            Map<String, Type> needed = target.columns(schema);
            needed.keySet().removeAll(valid.isEmpty() ? List.of() : known.values());
            new SchemaEvolution(table, target).add(needed);
        }
        List<String> withdrawn = target.subscribed().withdrawn(columns.keySet()).stream()
                .map(columns::remove)
                .toList();
        Bookmark start = valid.orElse(Bookmark.start(owner));
        Bookmark bookmark = start.with(owner, start.details().withColumns(columns));
        if (!withdrawn.isEmpty()) {
            new ColumnEraser(open).erase(withdrawn, bookmark);
            upkeep.sweepSoon(table);
        } else if (!found.equals(Optional.of(bookmark))) {
            SnapshotBookmarks.write(table, bookmark);
        }
        return bookmark;
    }

    private static boolean hasRows(Table table) {
        return table.currentSnapshot() != null
                && !"0".equals(table.currentSnapshot().summary().get(SnapshotSummary.TOTAL_RECORDS_PROP));
    }

    private static Map<String, String> withColumns(
            IcebergTarget target, RowSchema schema, Map<String, String> written) {
        Map<String, String> columns = new TreeMap<>(written);
        schema.columns().forEach(column -> columns.put(column.name(), target.columnFor(column.name())));
        return columns;
    }

    private IcebergTarget target(SubscriptionId table) {
        return Objects.requireNonNull(targets.get(table));
    }
}
