package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Target;
import dev.tidemark.sink.TargetGaps;
import dev.tidemark.sink.Targets;
import dev.tidemark.sink.postgres.SignsOfLife;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.Warehouse;
import dev.tidemark.sink.postgres.WarehouseCatalog;
import dev.tidemark.sink.postgres.Warehouses;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** The characteristics, with what is pending in them. */
@Service
public class Characteristics {
    private final CharacteristicStore store;
    private final Warehouses warehouses;
    private final Targets targets;
    private final TargetGaps gaps;

    Characteristics(CharacteristicStore store, Warehouses warehouses, Targets targets, TargetGaps gaps) {
        this.store = store;
        this.warehouses = warehouses;
        this.targets = targets;
        this.gaps = gaps;
    }

    /** In the order of their names. */
    public List<Characteristic> all() {
        return store.all();
    }

    public Characteristic get(String name) {
        return store.get(name, ProblemCode.NOT_FOUND);
    }

    /** Asks the target how much a change run would change. */
    public MasterDataChanges pending(Characteristic characteristic) {
        return warehouse(characteristic).transaction(session -> MasterDataChanges.pending(session, characteristic));
    }

    /** Whether the characteristic is new. */
    public boolean define(String name, CharacteristicDefinition typed) {
        Optional<Characteristic> before = store.find(name);
        Characteristic after = typed.resolve(name, warehouses);
        if (before.filter(after::equals).isPresent()) {
            return false;
        }
        before.ifPresent(old -> requireCompatible(old, after));
        warehouse(after).run(session -> {
            WarehouseCatalog.ensureSchema(session, after.schema());
            MasterTables tables = new MasterTables(session, after).lock();
            if (tables.haveKeys()) {
                tables.fit(tables.keyTypes());
            }
            store.save(after);
        });
        before.ifPresent(old -> loadAddedAttributes(old, after));
        return before.isEmpty();
    }

    public boolean delete(String name) {
        Characteristic characteristic = store.find(name).orElse(null);
        if (characteristic == null || !warehouses.has(characteristic.connection())) {
            return store.delete(name);
        }
        // The definition goes last, since only it tells which tables hold the source's rows.
        return warehouse(characteristic).transaction(session -> {
            session.lock(characteristic.p());
            if (targets.ofCharacteristic(name).isEmpty()
                    && new SignsOfLife(session, characteristic.schema()).tryClaim(characteristic.p())) {
                new MasterTables(session, characteristic).dropSourceRows();
            }
            return store.delete(name);
        });
    }

    /** Returns what was pending. */
    public MasterDataChanges discard(Characteristic characteristic) {
        return warehouse(characteristic).transaction(session -> {
            new MasterTables(session, characteristic).lock();
            MasterDataChanges discarded = MasterDataChanges.pending(session, characteristic);
            characteristic.versioned().stream()
                    .filter(session::has)
                    .forEach(table -> VersionedTable.discard(session, table));
            return discarded;
        });
    }

    public Records records(Characteristic characteristic) {
        return new Records(warehouse(characteristic), characteristic);
    }

    /** A hierarchy that has no nodes yet is known by its target. */
    public boolean expectsHierarchy(Characteristic characteristic, String hierarchy) {
        return targets.ofCharacteristic(characteristic.name()).stream()
                .anyMatch(target -> hierarchy.equals(target.definition().hierarchy()));
    }

    /** A delta would fill a new attribute only in the rows that change. */
    private void loadAddedAttributes(Characteristic before, Characteristic after) {
        List<String> added = TargetSql.without(after.allAttributes(), before.allAttributes());
        for (Target target : targets.ofCharacteristic(after.name())) {
            Content content = MasterDataSinks.content(after, target.definition(), target.subscribed());
            if (!Collections.disjoint(content.brought().keySet(), added)) {
                gaps.reload(target.subscribed().id(), "The characteristic '" + after.name() + "' has new attributes.");
            }
        }
    }

    private void requireCompatible(Characteristic before, Characteristic after) {
        List<Target> fed = targets.ofCharacteristic(before.name());
        boolean onlyAdds = before.connection().equals(after.connection())
                && before.schema().equals(after.schema())
                && before.key().equals(after.key())
                && after.attributes().containsAll(before.attributes())
                && after.timeDependentAttributes().containsAll(before.timeDependentAttributes());
        if (!onlyAdds && (!fed.isEmpty() || warehouse(before).transaction(session -> session.has(before.p())))) {
            throw ProblemCode.CONFLICT.because("The characteristic '" + before.name() + "' has tables, so only its"
                    + " navigation can change, and attributes can be added. Define another characteristic.");
        }
        fed.forEach(target -> MasterDataSinks.content(after, target.definition(), target.subscribed()));
    }

    private Warehouse warehouse(Characteristic characteristic) {
        return warehouses.get(characteristic.connection());
    }
}
