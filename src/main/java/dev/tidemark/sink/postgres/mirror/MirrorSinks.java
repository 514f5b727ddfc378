package dev.tidemark.sink.postgres.mirror;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.SinkFactory;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TableWriter;
import dev.tidemark.sink.postgres.Warehouse;
import dev.tidemark.sink.postgres.WarehouseCatalog;
import dev.tidemark.sink.postgres.Warehouses;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Sources;
import dev.tidemark.source.jdbc.JdbcSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

@Component
class MirrorSinks implements SinkFactory {
    /** The same in two sessions only for one table of one running server. */
    private static final String IDENTITY = """
            SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || current_database() || ' ' || to_regclass(?)::oid
            """;

    private final Warehouses warehouses;
    private final Sources sources;

    MirrorSinks(Warehouses warehouses, Sources sources) {
        this.warehouses = warehouses;
        this.sources = sources;
    }

    @Override
    public boolean serves(TargetDefinition.Kind kind) {
        return kind == TargetDefinition.Kind.TABLE;
    }

    @Override
    public TargetDefinition resolve(TargetDefinition typed, SubscribedTable subscribed) {
        Warehouse warehouse = warehouses.get(typed.required("connection"));
        TargetDefinition.Mode mode = Objects.requireNonNullElse(typed.mode(), TargetDefinition.Mode.OVERWRITE);
        if (subscribed.additive() && mode == TargetDefinition.Mode.OVERWRITE) {
            throw ProblemCode.INVALID_DEFINITION.because("The entity '" + subscribed.entity()
                    + "' is ADDITIVE: its rows add up, so none may OVERWRITE another. Give \"mode\":\"APPEND\".");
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
    public TableWriter open(TargetDefinition resolved, SubscribedTable subscribed) {
        return new Mirror(
                warehouses.get(resolved.required("connection")),
                TableName.parse(resolved.required("table"), () -> "public"),
                resolved.mode() == TargetDefinition.Mode.APPEND,
                subscribed);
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
