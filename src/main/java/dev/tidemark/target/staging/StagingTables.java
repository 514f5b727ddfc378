package dev.tidemark.target.staging;

import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Sources;
import dev.tidemark.target.DestinationFactory;
import dev.tidemark.target.Feeder;
import dev.tidemark.target.TargetDefinition;
import dev.tidemark.target.sql.Catalog;
import dev.tidemark.target.sql.TableName;
import dev.tidemark.target.sql.Warehouses;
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
