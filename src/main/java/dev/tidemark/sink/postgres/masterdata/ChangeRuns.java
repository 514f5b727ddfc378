package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.Warehouse;
import dev.tidemark.sink.postgres.WarehouseCatalog;
import dev.tidemark.sink.postgres.WarehouseSession;
import dev.tidemark.sink.postgres.Warehouses;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.springframework.stereotype.Service;

/** Activates modified master data. The history lies in the target, so that it commits with what it tells of. */
@Service
public class ChangeRuns {
    private static final String HISTORY = TargetSql.OWN_PREFIX + "change_runs";
    private static final int RUNS_KEPT = 10_000;

    private final CharacteristicStore store;
    private final Warehouses warehouses;

    ChangeRuns(CharacteristicStore store, Warehouses warehouses) {
        this.store = store;
        this.warehouses = warehouses;
    }

    /** Newest first. */
    public List<ChangeRun> history(long before, int limit) {
        return histories().entrySet().stream()
                .flatMap(each -> history(each.getKey(), each.getValue(), before, limit).stream())
                .sorted(Comparator.comparingLong(ChangeRun::id).reversed())
                .limit(limit)
                .toList();
    }

    /** A target that does not answer matters only if no other has the run. */
    public ChangeRun get(long id) {
        Problem failure = ProblemCode.NOT_FOUND.because("There is no change run " + id + ".");
        for (Map.Entry<String, Set<TableName>> each : histories().entrySet()) {
            try {
                for (ChangeRun run : history(each.getKey(), each.getValue(), id + 1, 1)) {
                    if (run.id() == id) {
                        return run;
                    }
                }
            } catch (Problem problem) {
                failure = problem;
            }
        }
        throw failure;
    }

    public ChangeRun activate(List<String> names) {
        // Always locked in one order, so that two change runs cannot deadlock.
        List<Characteristic> characteristics = new TreeSet<>(names)
                .stream()
                        .map(name -> store.get(name, ProblemCode.INVALID_DEFINITION))
                        .toList();
        String connection = characteristics.get(0).connection();
        if (!characteristics.stream().allMatch(each -> each.connection().equals(connection))) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "A change run is one transaction, so its characteristics must have the same connection.");
        }
        TableName history = historyOf(characteristics.get(0));
        Warehouse warehouse = warehouses.get(connection);
        warehouse.run(session -> WarehouseCatalog.ensure(
                session, history, "id bigint PRIMARY KEY, activated_at timestamptz NOT NULL, changes json NOT NULL"));
        return warehouse.transaction(session -> {
            characteristics.forEach(each -> new MasterTables(session, each).lock());
            List<MasterDataChanges> changes = characteristics.stream()
                    .map(each -> requireWhole(MasterDataChanges.pending(session, each)))
                    .toList();
            characteristics.stream()
                    .flatMap(each -> each.versioned().stream())
                    .filter(session::has)
                    .forEach(table -> VersionedTable.activate(session, table));
            long newest = session.query("SELECT max(id) FROM " + history, (row, n) -> row.getLong(1))
                    .get(0);
            long id = store.changeRunIdAbove(newest);
            session.execute(
                    "INSERT INTO " + history + " VALUES (?, clock_timestamp(), ?::json)", id, Json.write(changes));
            session.execute("DELETE FROM " + history + " WHERE id <= ?", id - RUNS_KEPT);
            return read(session, connection, history, id + 1, 1).get(0);
        });
    }

    /** The tables of each connection that has a characteristic, and is still a target. */
    private Map<String, Set<TableName>> histories() {
        return store.all().stream()
                .filter(characteristic -> warehouses.has(characteristic.connection()))
                .collect(Collectors.groupingBy(
                        Characteristic::connection, Collectors.mapping(ChangeRuns::historyOf, Collectors.toSet())));
    }

    private List<ChangeRun> history(String connection, Set<TableName> tables, long before, int limit) {
        return warehouses
                .get(connection)
                .transaction(session -> tables.stream()
                        .filter(session::has)
                        .flatMap(table -> read(session, connection, table, before, limit).stream())
                        .toList());
    }

    private static MasterDataChanges requireWhole(MasterDataChanges changes) {
        if (!changes.brokenHierarchies().isEmpty()) {
            throw ProblemCode.CONFLICT.because("Nothing was activated: the hierarchy '"
                    + changes.brokenHierarchies().get(0)
                    + "' of '" + changes.characteristic() + "' has a cycle or a missing parent. Its MOST_RECENT version"
                    + " shows those nodes without a level. Load it corrected, or discard what is pending.");
        }
        return changes;
    }

    private static List<ChangeRun> read(
            WarehouseSession session, String connection, TableName history, long before, int limit) {
        return session.query(
                "SELECT * FROM " + history + " WHERE id < ? ORDER BY id DESC LIMIT ?",
                (row, n) -> {
                    List<MasterDataChanges> changes =
                            List.of(Json.read(row.getString("changes"), MasterDataChanges[].class));
                    return new ChangeRun(
                            row.getLong("id"),
                            connection,
                            Objects.requireNonNull(WarehouseSession.instant(row, "activated_at")),
                            changes.stream()
                                    .map(MasterDataChanges::characteristic)
                                    .toList(),
                            changes);
                },
                before,
                limit);
    }

    private static TableName historyOf(Characteristic characteristic) {
        return characteristic.p().sibling(HISTORY);
    }
}
