package dev.tidemark.sink.postgres.mirror;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Sink;
import dev.tidemark.sink.SinkFactory;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.Target;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.TargetStore;
import dev.tidemark.sink.postgres.PostgresSink;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TableWriter;
import dev.tidemark.sink.postgres.Warehouse;
import dev.tidemark.sink.postgres.WarehouseCatalog;
import dev.tidemark.sink.postgres.WarehouseHeartbeat;
import dev.tidemark.sink.postgres.Warehouses;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Sources;
import dev.tidemark.source.jdbc.JdbcSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Opens the sinks for targets of the kind TABLE. */
@Component
class MirrorSinks implements SinkFactory, WarehouseHeartbeat.Owner {
    /** The same in two sessions only for one table of one running server. */
    private static final String IDENTITY = """
            SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || current_database() || ' ' || to_regclass(?)::oid
            """;

    private final Warehouses warehouses;
    private final Sources sources;
    private final TargetStore targets;

    MirrorSinks(Warehouses warehouses, Sources sources, TargetStore targets) {
        this.warehouses = warehouses;
        this.sources = sources;
        this.targets = targets;
    }

    @Override
    public boolean serves(TargetDefinition.Kind kind) {
        return kind == TargetDefinition.Kind.TABLE;
    }

    @Override
    public TargetDefinition resolve(TargetDefinition typed, SubscribedTable subscribed) {
        Warehouse warehouse = warehouses.get(typed.required("connection"));
        TargetDefinition.Mode mode = Objects.requireNonNullElse(typed.mode(), TargetDefinition.Mode.OVERWRITE);
        if (subscribed.additive() && mode != TargetDefinition.Mode.APPEND) {
            throw ProblemCode.INVALID_DEFINITION.because("The entity '" + subscribed.entity()
                    + "' is ADDITIVE: its rows add up, so none may OVERWRITE another. Give \"mode\":\"APPEND\".");
        }
        if (mode == TargetDefinition.Mode.HISTORY) {
            subscribed.requireKey();
        }
        String named = typed.required("table");
        TableName table = warehouse.transaction(session -> {
            TableName found = WarehouseCatalog.table(
                    session, TableName.parse(named, () -> WarehouseCatalog.defaultSchema(session)));
            refuseOwnSource(session.strings(IDENTITY, found.toString()).get(0), subscribed);
            return found;
        });
        return typed.with(Map.of("connection", warehouse.name(), "table", table.display(), "mode", mode));
    }

    @Override
    public Sink open(List<Target> resolved) {
        return new PostgresSink(resolved.stream().map(this::writer).toList());
    }

    @Override
    public List<WarehouseHeartbeat.Owned> owned() {
        return targets.all().stream()
                .map(TargetStore.Stored::definition)
                .filter(definition -> serves(definition.kind()))
                .map(definition -> new WarehouseHeartbeat.Owned(definition.required("connection"), table(definition)))
                .toList();
    }

    private TableWriter writer(Target target) {
        TargetDefinition definition = target.definition();
        Warehouse warehouse = warehouses.get(definition.required("connection"));
        return definition.mode() == TargetDefinition.Mode.HISTORY
                ? new HistoryTable(warehouse, table(definition), definition.naming(), target.subscribed())
                : new Mirror(
                        warehouse,
                        table(definition),
                        definition.mode() == TargetDefinition.Mode.APPEND,
                        definition.naming(),
                        target.subscribed());
    }

    private static TableName table(TargetDefinition resolved) {
        return TableName.parse(resolved.required("table"), () -> "public");
    }

    /** Two connections may lead to one database, and a replacing run would then delete what its filters left out. */
    private void refuseOwnSource(@Nullable String identity, SubscribedTable subscribed) {
        if (identity == null
                || !(subscribed.origin() instanceof Origin.Table origin)
                || !(sources.get(subscribed.connection()) instanceof JdbcSource source)
                || !source.vendor().equals("postgresql")) {
            return;
        }
        try (Connection connection = source.dataSource().getConnection();
                PreparedStatement statement = connection.prepareStatement(IDENTITY)) {
            statement.setString(1, origin.name());
            try (ResultSet row = statement.executeQuery()) {
                if (row.next() && identity.equals(row.getString(1))) {
                    throw ProblemCode.INVALID_DEFINITION.because(
                            "That is the table which the entity '" + subscribed.entity() + "' reads. Choose another.");
                }
            }
        } catch (SQLException e) {
            throw source.translate(e);
        }
    }
}
