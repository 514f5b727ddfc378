package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.SinkFactory;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.TargetStore;
import dev.tidemark.sink.postgres.TableWriter;
import dev.tidemark.sink.postgres.Warehouses;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.springframework.stereotype.Component;

@Component
class MasterDataSinks implements SinkFactory {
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
        content(characteristic(typed), typed, subscribed);
        Map<String, String> exact = new HashMap<>();
        for (String field : List.of("dateFrom", "dateTo", "language", "short", "medium", "long", "node", "parent")) {
            typed.optional(field).ifPresent(column -> exact.put(field, subscribed.column(column)));
        }
        return typed.with(exact);
    }

    @Override
    public TableWriter open(TargetDefinition resolved, SubscribedTable subscribed) {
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
