package dev.tidemark.sink.iceberg;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Sink;
import dev.tidemark.sink.SinkFactory;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.Target;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.iceberg.lake.Lake;
import dev.tidemark.sink.iceberg.lake.TableRegistry;
import dev.tidemark.sink.postgres.TableName;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.springframework.stereotype.Component;

/** Opens the sinks for targets of the kind ICEBERG. */
@Component
class IcebergSinks implements SinkFactory {
    private final Lakes lakes;
    private final TableRegistry registry;
    private final TableUpkeep upkeep;
    private final Clock clock;

    IcebergSinks(Lakes lakes, TableRegistry registry, TableUpkeep upkeep, Clock clock) {
        this.lakes = lakes;
        this.registry = registry;
        this.upkeep = upkeep;
        this.clock = clock;
    }

    @Override
    public boolean serves(TargetDefinition.Kind kind) {
        return kind == TargetDefinition.Kind.ICEBERG;
    }

    @Override
    public TargetDefinition resolve(TargetDefinition typed, SubscribedTable subscribed) {
        Lake lake = lakes.get(typed.required("connection"));
        TargetDefinition.Mode mode = Objects.requireNonNullElse(typed.mode(), TargetDefinition.Mode.OVERWRITE);
        if (subscribed.additive() && mode != TargetDefinition.Mode.APPEND) {
            throw ProblemCode.INVALID_DEFINITION.because("The entity '" + subscribed.entity()
                    + "' is ADDITIVE: its rows add up, so none may replace another. Give \"mode\":\"APPEND\".");
        }
        if (mode == TargetDefinition.Mode.HISTORY) {
            subscribed.requireKey();
        }
        TableIdentifier name = IcebergTarget.parseName(typed.required("table"));
        TargetDefinition resolved = typed.with(Map.of(
                "connection",
                lake.name(),
                "mode",
                mode,
                "table",
                new TableName(name.namespace().toString(), name.name()).display(),
                "write",
                Objects.requireNonNullElse(typed.write(), TargetDefinition.Write.DELETES)));
        IcebergTarget target = new IcebergTarget(resolved, subscribed);
        Partitioning.check(target.partitionBy(), target.newSchema());
        return resolved;
    }

    @Override
    public Sink open(List<Target> resolved) {
        Lake lake = lakes.get(resolved.get(0).definition().required("connection"));
        return new IcebergSink(
                lakes,
                lake,
                upkeep,
                clock,
                resolved.stream()
                        .map(target -> new IcebergTarget(target.definition(), target.subscribed()))
                        .toList());
    }

    @Override
    public Optional<String> metadataLocation(TargetDefinition resolved) {
        return registry.metadataLocation(
                resolved.required("connection"), IcebergTarget.parseName(resolved.required("table")));
    }
}
