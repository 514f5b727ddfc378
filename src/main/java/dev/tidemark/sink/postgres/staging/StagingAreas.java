package dev.tidemark.sink.postgres.staging;

import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Targets;
import dev.tidemark.sink.postgres.Warehouse;
import dev.tidemark.sink.postgres.WarehouseCatalog;
import dev.tidemark.sink.postgres.Warehouses;
import java.util.List;
import java.util.function.Function;
import org.springframework.stereotype.Service;

/** The staging areas, with what their own schemas say about them. */
@Service
public class StagingAreas {
    private final StagingAreaStore store;
    private final Warehouses warehouses;
    private final Targets targets;
    private final StagingSinks tables;

    StagingAreas(StagingAreaStore store, Warehouses warehouses, Targets targets, StagingSinks tables) {
        this.store = store;
        this.warehouses = warehouses;
        this.targets = targets;
        this.tables = tables;
    }

    /** In the order of their names. */
    public List<StagingArea> all() {
        return store.all();
    }

    public StagingArea get(String name) {
        return store.find(name).orElseThrow(() -> StagingAreaStore.unknown(ProblemCode.NOT_FOUND, name));
    }

    /** Reads the area's cycles from the target, newest first. */
    public List<Cycle> cycles(StagingArea area, int before, int limit) {
        return withLog(area, log -> log.newestFirst(before, limit));
    }

    /** Reads the area's windows from the target. */
    public List<StagingParameters> parameters(StagingArea area) {
        return withLog(area, CycleLog::parameters);
    }

    /** Whether the area is new. */
    public boolean define(String name, String connection, String schema) {
        boolean created = store.find(name).isEmpty();
        Warehouse warehouse = warehouses.get(connection);
        warehouse.run(session -> {
            StagingArea area = new StagingArea(name, warehouse.name(), WarehouseCatalog.schema(session, schema));
            new CycleLog(session, area).lock();
            if (!store.save(area)) {
                throw ProblemCode.CONFLICT.because("Subscriptions stage into the area '" + name
                        + "', so it cannot move. DELETE their targets first, or define another area.");
            }
        });
        return created;
    }

    public boolean delete(String name) {
        return store.delete(name);
    }

    public List<StagingTable> tablesOf(StagingArea area) {
        return targets.ofArea(area.name()).stream()
                .map(target -> tables.table(target))
                .toList();
    }

    public StagingTable table(StagingArea area, String typed) {
        List<StagingTable> all = tablesOf(area);
        List<String> names = all.stream().map(staged -> staged.table().name()).toList();
        return Names.find("table", typed, names)
                .map(name -> all.get(names.indexOf(name)))
                .orElseThrow(() -> ProblemCode.NOT_FOUND.because(
                        "The staging area '" + area.name() + "' has no table '" + typed + "', only " + names + "."));
    }

    Warehouse warehouse(StagingArea area) {
        return warehouses.get(area.connection());
    }

    <T> T withLog(StagingArea area, Function<CycleLog, T> work) {
        return warehouse(area).transaction(session -> work.apply(new CycleLog(session, area)));
    }
}
