package dev.tidemark.sink.postgres.staging;

import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Sink;
import dev.tidemark.sink.SinkFactory;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.Target;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.PostgresSink;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.WarehouseCatalog;
import dev.tidemark.sink.postgres.WarehouseHeartbeat;
import dev.tidemark.sink.postgres.Warehouses;
import dev.tidemark.source.Sources;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;

/** Opens the sinks for targets of the kind STAGING. */
@Component
class StagingSinks implements SinkFactory, WarehouseHeartbeat.Owner {
    private final StagingAreaStore areas;
    private final Warehouses warehouses;
    private final Sources sources;

    StagingSinks(StagingAreaStore areas, Warehouses warehouses, Sources sources) {
        this.areas = areas;
        this.warehouses = warehouses;
        this.sources = sources;
    }

    @Override
    public boolean serves(TargetDefinition.Kind kind) {
        return kind == TargetDefinition.Kind.STAGING;
    }

    @Override
    public TargetDefinition resolve(TargetDefinition typed, SubscribedTable subscribed) {
        StagingArea area = area(typed);
        subscribed.requireKey();
        // The name is part of a path.
        String named = Names.requireValid("table", typed.optional("table").orElse(subscribed.entity()));
        TableName table = warehouses
                .get(area.connection())
                .transaction(session -> WarehouseCatalog.table(session, area.table(named)));
        return typed.with(Map.of("table", table.name()));
    }

    @Override
    public Sink open(List<Target> targets) {
        return new PostgresSink(targets.stream().map(this::table).toList());
    }

    @Override
    public List<WarehouseHeartbeat.Owned> owned() {
        return areas.all().stream()
                .map(area -> new WarehouseHeartbeat.Owned(area.connection(), area.cycles()))
                .toList();
    }

    StagingTable table(Target target) {
        TargetDefinition resolved = target.definition();
        SubscribedTable subscribed = target.subscribed();
        StagingArea area = area(resolved);
        return new StagingTable(
                warehouses.get(area.connection()),
                area,
                area.table(resolved.required("table")),
                subscribed,
                sources.get(subscribed.connection()));
    }

    private StagingArea area(TargetDefinition definition) {
        String name = definition.required("area");
        return areas.find(name).orElseThrow(() -> StagingAreaStore.unknown(ProblemCode.INVALID_DEFINITION, name));
    }
}
