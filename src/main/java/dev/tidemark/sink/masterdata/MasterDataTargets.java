package dev.tidemark.sink.masterdata;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Destination;
import dev.tidemark.sink.DestinationFactory;
import dev.tidemark.sink.Feeder;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.TargetStore;
import dev.tidemark.sink.postgres.Warehouses;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.springframework.stereotype.Component;

@Component
class MasterDataTargets implements DestinationFactory {
    private final CharacteristicStore characteristics;
    private final Warehouses warehouses;
    private final TargetStore targets;

    MasterDataTargets(CharacteristicStore characteristics, Warehouses warehouses, TargetStore targets) {
        this.characteristics = characteristics;
        this.warehouses = warehouses;
        this.targets = targets;
    }

    /** Refuses a subscription that does not fit. */
    static Content content(Characteristic characteristic, TargetDefinition definition, Feeder feeder) {
        return switch (definition.kind()) {
            case ATTRIBUTES -> Attributes.of(characteristic, definition, feeder);
            case TEXTS -> Texts.of(characteristic, definition, feeder);
            default -> Hierarchy.of(characteristic, definition, feeder);
        };
    }

    @Override
    public boolean serves(TargetDefinition.Kind kind) {
        return EnumSet.of(
                        TargetDefinition.Kind.ATTRIBUTES, TargetDefinition.Kind.TEXTS, TargetDefinition.Kind.HIERARCHY)
                .contains(kind);
    }

    @Override
    public TargetDefinition resolve(TargetDefinition typed, Feeder feeder) {
        content(characteristic(typed), typed, feeder);
        Map<String, String> exact = new HashMap<>();
        for (String field : List.of("dateFrom", "dateTo", "language", "short", "medium", "long", "node", "parent")) {
            typed.optional(field).ifPresent(column -> exact.put(field, feeder.column(column)));
        }
        return typed.with(exact);
    }

    @Override
    public Destination open(TargetDefinition resolved, Feeder feeder) {
        Characteristic characteristic = characteristic(resolved);
        BooleanSupplier alone = () -> targets.ofCharacteristic(characteristic.name()).stream()
                .noneMatch(other ->
                        !other.id().equals(feeder.id()) && other.definition().kind() == resolved.kind());
        return new MasterData(
                warehouses.get(characteristic.connection()),
                characteristic,
                resolved,
                feeder,
                content(characteristic, resolved, feeder),
                alone);
    }

    private Characteristic characteristic(TargetDefinition definition) {
        return characteristics.get(definition.required("characteristic"), ProblemCode.INVALID_DEFINITION);
    }
}
