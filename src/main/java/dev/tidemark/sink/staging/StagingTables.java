package dev.tidemark.sink.staging;

import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.DestinationFactory;
import dev.tidemark.sink.Feeder;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.Catalog;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.Warehouses;
import dev.tidemark.source.Sources;
import java.util.Map;
import org.springframework.stereotype.Component;

@Component
class StagingTables implements DestinationFactory {
    private final AreaStore areas;
    private final Warehouses warehouses;
    private final Sources sources;

    StagingTables(AreaStore areas, Warehouses warehouses, Sources sources) {
        this.areas = areas;
        this.warehouses = warehouses;
        this.sources = sources;
    }

    @Override
    public boolean serves(TargetDefinition.Kind kind) {
        return kind == TargetDefinition.Kind.STAGING;
    }

    @Override
    public TargetDefinition resolve(TargetDefinition typed, Feeder feeder) {
        StagingArea area = area(typed);
        feeder.requireKey();
        // The name is part of a path.
        String named = Names.requireValid("table", typed.optional("table").orElse(feeder.entity()));
        TableName table =
                warehouses.get(area.connection()).transaction(session -> Catalog.table(session, area.table(named)));
        return typed.with(Map.of("table", table.name()));
    }

    @Override
    public StagingTable open(TargetDefinition resolved, Feeder feeder) {
        StagingArea area = area(resolved);
        return new StagingTable(
                warehouses.get(area.connection()),
                area,
                area.table(resolved.required("table")),
                feeder,
                sources.get(feeder.connection()));
    }

    private StagingArea area(TargetDefinition definition) {
        String name = definition.required("area");
        return areas.find(name).orElseThrow(() -> AreaStore.unknown(ProblemCode.INVALID_DEFINITION, name));
    }
}
