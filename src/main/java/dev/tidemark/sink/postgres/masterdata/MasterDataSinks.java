package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Sink;
import dev.tidemark.sink.SinkFactory;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.Target;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.TargetStore;
import dev.tidemark.sink.postgres.BookmarkTable;
import dev.tidemark.sink.postgres.PostgresSink;
import dev.tidemark.sink.postgres.SignsOfLife;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseHeartbeat;
import dev.tidemark.sink.postgres.Warehouses;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.springframework.stereotype.Component;

/** Opens the sinks for targets of the kinds ATTRIBUTES, TEXTS and HIERARCHY. */
@Component
class MasterDataSinks implements SinkFactory, WarehouseHeartbeat.Owner {
    private final CharacteristicStore characteristics;
    private final Warehouses warehouses;
    private final TargetStore targets;

    MasterDataSinks(CharacteristicStore characteristics, Warehouses warehouses, TargetStore targets) {
        this.characteristics = characteristics;
        this.warehouses = warehouses;
        this.targets = targets;
    }

    /** Refuses a subscription that does not fit. */
    static Content content(Characteristic characteristic, TargetDefinition definition, SubscribedTable subscribed) {
        return switch (definition.kind()) {
            case ATTRIBUTES -> Attributes.of(characteristic, definition, subscribed);
            case TEXTS -> Texts.of(characteristic, definition, subscribed);
            default -> Hierarchy.of(characteristic, definition, subscribed);
        };
    }

    @Override
    public boolean serves(TargetDefinition.Kind kind) {
        return EnumSet.of(
                        TargetDefinition.Kind.ATTRIBUTES, TargetDefinition.Kind.TEXTS, TargetDefinition.Kind.HIERARCHY)
                .contains(kind);
    }

    @Override
    public TargetDefinition resolve(TargetDefinition typed, SubscribedTable subscribed) {
        Characteristic characteristic = characteristic(typed);
        Map<String, Object> exact = new HashMap<>();
        if (typed.columns() != null) {
            exact.put("columns", resolveColumns(typed.columns(), characteristic, subscribed));
        }
        content(characteristic, typed, subscribed);
        for (String field : List.of("dateFrom", "dateTo", "language", "short", "medium", "long", "node", "parent")) {
            typed.optional(field)
                    .ifPresent(column ->
                            exact.put(field, subscribed.changeTime(column).orElseGet(() -> subscribed.column(column))));
        }
        return typed.with(exact);
    }

    @Override
    public Sink open(List<Target> resolved) {
        return new PostgresSink(resolved.stream()
                .map(target -> writer(target.definition(), target.subscribed()))
                .toList());
    }

    @Override
    public List<WarehouseHeartbeat.Owned> owned() {
        return characteristics.all().stream()
                .map(each -> new WarehouseHeartbeat.Owned(each.connection(), each.p()))
                .toList();
    }

    @Override
    public boolean keepsWorkTables() {
        return true;
    }

    @Override
    public void dropWorkTables(SubscriptionId subscription, TargetDefinition former) {
        Characteristic characteristic =
                characteristics.find(former.required("characteristic")).orElse(null);
        if (characteristic == null) {
            return;
        }
        TableName table = characteristic.sourceRows(subscription, former.kind());
        warehouses.get(characteristic.connection()).run(session -> {
            session.lock(table);
            boolean inUseAgain = targets.find(subscription)
                    .map(TargetStore.Stored::definition)
                    .filter(now -> characteristic.name().equals(now.characteristic()))
                    .filter(now ->
                            characteristic.sourceRows(subscription, now.kind()).equals(table))
                    .isPresent();
            // The table of a living relative is not this installation's to drop.
            if (!inUseAgain
                    && session.has(table)
                    && new SignsOfLife(session, table.schema()).tryClaim(characteristic.p())) {
                BookmarkTable.dropWithTable(session, table);
            }
        });
    }

    private static Map<String, String> resolveColumns(
            Map<String, String> typed, Characteristic characteristic, SubscribedTable subscribed) {
        List<String> names = TargetSql.union(characteristic.key(), characteristic.allAttributes());
        Map<String, String> exact = new TreeMap<>();
        typed.forEach((name, column) -> exact.put(
                Names.resolve("key column or attribute", name, names),
                subscribed.column(Objects.toString(column, ""))));
        return exact;
    }

    private MasterData writer(TargetDefinition resolved, SubscribedTable subscribed) {
        Characteristic characteristic = characteristic(resolved);
        BooleanSupplier alone = () -> targets.ofCharacteristic(characteristic.name()).stream()
                .noneMatch(other -> !other.id().equals(subscribed.id())
                        && other.definition().kind() == resolved.kind());
        return new MasterData(
                warehouses.get(characteristic.connection()),
                characteristic,
                resolved,
                subscribed,
                content(characteristic, resolved, subscribed),
                alone);
    }

    private Characteristic characteristic(TargetDefinition definition) {
        return characteristics.get(definition.required("characteristic"), ProblemCode.INVALID_DEFINITION);
    }
}
