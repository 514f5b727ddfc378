package dev.tidemark.sink.postgres;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.sink.Bookmark;
import dev.tidemark.sink.LiveRows;
import dev.tidemark.sink.RowDifferences;
import dev.tidemark.sink.Sink;
import dev.tidemark.sink.SinkTable;
import dev.tidemark.sink.StoredRun;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Tables in one PostgreSQL database. Each call is one transaction, which locks the tables that it concerns. */
public final class PostgresSink implements Sink {
    private final Warehouse warehouse;
    private final Map<SubscriptionId, TableWriter> writers;

    public PostgresSink(List<? extends TableWriter> tables) {
        warehouse = tables.get(0).warehouse();
        if (!tables.stream().allMatch(table -> table.warehouse().name().equals(warehouse.name()))) {
            throw new IllegalArgumentException("The tables of a sink must have one connection");
        }
        writers = tables.stream()
                .collect(Collectors.toMap(table -> table.subscribed().id(), table -> table));
    }

    @Override
    public SinkTable describe(SubscriptionId table) {
        TableWriter writer = writer(table);
        return new SinkTable(writer.claim(), writer.appends(), writer.needsChangeTime());
    }

    @Override
    public void attach(SubscriptionId table, BiConsumer<Bookmark, List<String>> register) {
        TableWriter writer = writer(table);
        warehouse.run(session -> new BookmarkTable(session, writer).upgrade());
        warehouse.run(session -> {
            session.lock(writer.table());
            new SignsOfLife(session, writer.table().schema()).claim(writer.guarded());
            BookmarkTable bookmarks = new BookmarkTable(session, writer);
            Optional<Bookmark> found = bookmarks.read();
            Optional<Bookmark> valid = found.filter(bookmark -> stillCounts(session, writer, bookmark));
            List<String> warnings = writer.prepare(session, valid.isEmpty());
            Bookmark bookmark = takeOver(session, writer, valid, found);
            bookmarks.write(bookmark);
            register.accept(bookmark, warnings);
        });
    }

    @Override
    public boolean isOccupied(SubscriptionId table) {
        TableWriter writer = writer(table);
        return warehouse.transaction(session -> session.has(writer.table())
                && new BookmarkTable(session, writer)
                        .readOwner()
                        .map(found -> !found.isFrom(table) || !isOursOrRelatives(session, writer, found))
                        .orElseGet(() -> session.exists("SELECT FROM " + writer.table() + " LIMIT 1")));
    }

    @Override
    public Optional<Bookmark> bookmark(SubscriptionId table) {
        TableWriter writer = writer(table);
        return warehouse.transaction(session -> {
            if (!session.tryLock(writer.table())) {
                return Optional.empty();
            }
            BookmarkTable bookmarks = new BookmarkTable(session, writer);
            bookmarks.upgrade();
            SignsOfLife signs = new SignsOfLife(session, writer.table().schema());
            signs.claim(writer.guarded());
            Optional<Bookmark> found = bookmarks.read();
            if (found.filter(other -> !other.owner().equals(owner(writer)) && !signs.isRelative(other.installation()))
                    .isPresent()) {
                throw ProblemCode.CONFLICT.because("Another installation or subscription has taken " + writer.claim()
                        + ". PUT this target again to take it back.");
            }
            Optional<Bookmark> valid = found.filter(bookmark -> stillCounts(session, writer, bookmark));
            if (valid.isEmpty() || lacksColumns(writer, valid.get())) {
                writer.prepare(session, valid.isEmpty());
            }
            Bookmark bookmark = takeOver(session, writer, valid, found);
            if (!found.equals(Optional.of(bookmark))) {
                bookmarks.write(bookmark);
            }
            return Optional.of(bookmark);
        });
    }

    @Override
    public Outcome commit(List<Commit> commits) {
        return warehouse.transaction(session -> {
            Set<SubscriptionId> admitted = new HashSet<>();
            for (Commit commit : commits) {
                Optional<Outcome> refusal =
                        admitted.add(commit.run().subscription()) ? admit(session, commit) : Optional.empty();
                if (refusal.isPresent()) {
                    return refusal.get();
                }
            }
            // A foreign key between the tables may hold only once all of them are written.
            session.execute("SET CONSTRAINTS ALL DEFERRED");
            Map<SubscriptionId, Bookmark> moved = new LinkedHashMap<>();
            for (Commit commit : commits) {
                StoredRun run = commit.run();
                Bookmark expected = moved.getOrDefault(run.subscription(), commit.expected());
                moved.put(run.subscription(), apply(session, new Commit(expected, run), commits.size() == 1));
            }
            return new Committed(moved);
        });
    }

    @Override
    public void erase(SubscriptionId table, List<String> columns, long throughRun) {
        TableWriter writer = writer(table);
        warehouse.run(session -> {
            session.lock(writer.table());
            new SignsOfLife(session, writer.table().schema()).claim(writer.guarded());
            new BookmarkTable(session, writer)
                    .read()
                    .filter(bookmark -> bookmark.owner().equals(owner(writer)) && bookmark.run() <= throughRun)
                    .map(bookmark -> bookmark.details().columns().keySet())
                    .ifPresent(written -> {
                        List<String> hidden = TargetSql.union(
                                columns.stream().filter(written::contains).toList(),
                                departed(session, writer, written));
                        writer.erase(
                                session,
                                TargetSql.without(
                                        hidden, writer.subscribed().schema().key()));
                    });
        });
    }

    @Override
    public List<List<Commit>> batches(List<Commit> commits) {
        return writers.size() == 1
                ? List.of(commits)
                : warehouse.transaction(session -> LockBudget.batches(
                        session,
                        commits,
                        commit -> writer(commit.run().subscription()).table()));
    }

    @Override
    public RowDifferences compare(SubscriptionId table, LiveRows rows) {
        return warehouse.transaction(session -> writer(table).compare(session, rows));
    }

    /** The written fields that are no longer delivered, but for those whose column a delivered field has taken over. */
    private static List<String> departed(WarehouseSession session, TableWriter writer, Set<String> written) {
        StoredTable table = StoredTable.find(session, writer.table()).orElse(null);
        if (table == null) {
            return List.of();
        }
        List<Optional<StoredTable.StoredColumn>> inUse =
                writer.columnsFor(Column.names(writer.subscribed().schema().columns())).stream()
                        .map(table::column)
                        .toList();
        return written.stream()
                .filter(field -> !inUse.contains(table.column(writer.columnFor(field))))
                .toList();
    }

    private Optional<Outcome> admit(WarehouseSession session, Commit commit) {
        TableWriter writer = writer(commit.run().subscription());
        if (!session.tryLock(writer.table())) {
            return Optional.of(new Overtaken());
        }
        new SignsOfLife(session, writer.table().schema()).claim(writer.guarded());
        if (new BookmarkTable(session, writer)
                        .read()
                        .filter(commit.expected()::isAt)
                        .isEmpty()
                || !writer.intact(session)) {
            return Optional.of(new Overtaken());
        }
        return writer.heldBy(session).map(Held::new);
    }

    private Bookmark apply(WarehouseSession session, Commit commit, boolean alone) {
        StoredRun run = commit.run();
        TableWriter writer = writer(run.subscription());
        Bookmark.Details before = commit.expected().details();
        RunCopier copier = new RunCopier(writer.keepsVersions() ? run : run.latest());
        Map<String, String> columns = withColumns(Column.names(run.schema().columns()), writer, before.columns());
        try {
            writer.apply(session, copier);
            columns = clearWithdrawn(session, writer, columns);
            if (alone) {
                // Deferred constraints fail here, where the run can be named. Among several, any may be at fault.
                session.execute("SET CONSTRAINTS ALL IMMEDIATE");
            }
        } catch (Problem problem) {
            throw problem.with("run", run.number())
                    .with("entity", run.subscription().entity());
        }
        Bookmark.Details counted = run.replaces() ? Bookmark.Details.NONE : before;
        Bookmark moved = commit.expected()
                .after(
                        run,
                        warehouse.now(),
                        new Bookmark.Details(
                                columns,
                                counted.nulledDates() + copier.nulledDates(),
                                counted.replacedNuls() + copier.replacedNuls(),
                                session.takeWarnings()));
        new BookmarkTable(session, writer).write(moved);
        return moved;
    }

    /** A relative's bookmark counts too: its run is either on record here, or shows that a load is needed. */
    private boolean stillCounts(WarehouseSession session, TableWriter writer, Bookmark found) {
        return found.owner()
                        .equals(Bookmark.owner(
                                found.installation(), writer.subscribed().id(), writer.layout()))
                && isOursOrRelatives(session, writer, found)
                && writer.intact(session);
    }

    private boolean isOursOrRelatives(WarehouseSession session, TableWriter writer, Bookmark found) {
        return found.installation().equals(warehouse.ancestry().installation())
                || new SignsOfLife(session, writer.table().schema()).isRelative(found.installation());
    }

    /** A new column that is NULL everywhere comes with no run, and must be added all the same. */
    private static boolean lacksColumns(TableWriter writer, Bookmark bookmark) {
        Set<String> written = bookmark.details().columns().keySet();
        return !written.isEmpty()
                && !written.containsAll(
                        Column.names(writer.subscribed().schema().columns()));
    }

    /** What an earlier owner wrote is still in the table, so its columns are remembered even where its run is not. */
    private Bookmark takeOver(
            WarehouseSession session, TableWriter writer, Optional<Bookmark> valid, Optional<Bookmark> found) {
        Bookmark bookmark = valid.orElse(Bookmark.start(owner(writer)));
        Map<String, String> columns =
                found.map(each -> each.details().columns()).orElse(Map.of());
        columns = withColumns(Column.names(writer.subscribed().schema().columns()), writer, columns);
        if (found.filter(each -> each.details().columns().isEmpty()).isPresent()
                && StoredTable.find(session, writer.table())
                        .filter(StoredTable::ours)
                        .isPresent()) {
            // The first release did not record what it wrote. In a table that it made, that may be any of the entity's
            // columns.
            columns = withColumns(writer.subscribed().allColumns(), writer, columns);
        }
        return bookmark.with(owner(writer), bookmark.details().withColumns(clearWithdrawn(session, writer, columns)));
    }

    /** Returns the written columns that are left. A column that Tidemark never wrote is the user's own, and stays. */
    private static Map<String, String> clearWithdrawn(
            WarehouseSession session, TableWriter writer, Map<String, String> written) {
        List<String> withdrawn = writer.subscribed().withdrawn(written.keySet());
        if (withdrawn.isEmpty()) {
            return written;
        }
        Map<String, String> left = new TreeMap<>(written);
        List<String> columns = withdrawn.stream().map(left::remove).toList();
        StoredTable.find(session, writer.table())
                .ifPresent(table -> table.clear(session, columns, List.copyOf(left.values()), "true"));
        return left;
    }

    private static Map<String, String> withColumns(
            List<String> fields, TableWriter writer, Map<String, String> written) {
        Map<String, String> columns = new TreeMap<>(written);
        fields.forEach(field -> columns.put(field, writer.columnFor(field)));
        return columns;
    }

    private String owner(TableWriter writer) {
        return Bookmark.owner(
                warehouse.ancestry().installation(), writer.subscribed().id(), writer.layout());
    }

    private TableWriter writer(SubscriptionId table) {
        return Objects.requireNonNull(writers.get(table));
    }
}
