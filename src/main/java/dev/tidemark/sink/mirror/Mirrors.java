package dev.tidemark.sink.mirror;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Destination;
import dev.tidemark.sink.DestinationFactory;
import dev.tidemark.sink.Feeder;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.Catalog;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.Warehouse;
import dev.tidemark.sink.postgres.Warehouses;
import dev.tidemark.source.JdbcSource;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Sources;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

@Component
class Mirrors implements DestinationFactory {
    /** The same in two sessions only for one table of one running server. */
    private static final String IDENTITY = """
            SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || current_database() || ' ' || to_regclass(?)::oid
            """;

    private final Warehouses warehouses;
    private final Sources sources;

    Mirrors(Warehouses warehouses, Sources sources) {
        this.warehouses = warehouses;
        this.sources = sources;
    }

    @Override
    public boolean serves(TargetDefinition.Kind kind) {
        return kind == TargetDefinition.Kind.TABLE;
    }

    @Override
    public TargetDefinition resolve(TargetDefinition typed, Feeder feeder) {
        Warehouse warehouse = warehouses.get(typed.required("connection"));
        TargetDefinition.Mode mode = Objects.requireNonNullElse(typed.mode(), TargetDefinition.Mode.OVERWRITE);
        if (feeder.additive() && mode == TargetDefinition.Mode.OVERWRITE) {
            throw ProblemCode.INVALID_DEFINITION.because("The entity '" + feeder.entity()
                    + "' is ADDITIVE: its rows add up, so none may OVERWRITE another. Give \"mode\":\"APPEND\".");
        }
        String named = typed.required("table");
        TableName table = warehouse.transaction(session -> {
            TableName found = Catalog.table(session, TableName.parse(named, () -> Catalog.defaultSchema(session)));
            refuseOwnSource(session.strings(IDENTITY, found.toString()).get(0), feeder);
            return found;
        });
        return typed.with(Map.of("connection", warehouse.name(), "table", table.display(), "mode", mode));
    }

    @Override
    public Destination open(TargetDefinition resolved, Feeder feeder) {
        return new Mirror(
                warehouses.get(resolved.required("connection")),
                TableName.parse(resolved.required("table"), () -> "public"),
                resolved.mode() == TargetDefinition.Mode.APPEND,
                feeder);
    }

    /** Two connections may lead to one database, and a replacing run would then delete what its filters left out. */
    private void refuseOwnSource(@Nullable String identity, Feeder feeder) {
        if (identity == null
                || !(feeder.origin() instanceof Origin.Table origin)
                || !(sources.get(feeder.connection()) instanceof JdbcSource source)
                || !source.vendor().equals("postgresql")) {
            return;
        }
        try (Connection connection = source.dataSource().getConnection();
                PreparedStatement statement = connection.prepareStatement(IDENTITY)) {
            statement.setString(1, origin.name());
            try (ResultSet row = statement.executeQuery()) {
                if (row.next() && identity.equals(row.getString(1))) {
                    throw ProblemCode.INVALID_DEFINITION.because(
                            "That is the table which the entity '" + feeder.entity() + "' reads. Choose another.");
                }
            }
        } catch (SQLException e) {
            throw source.translate(e);
        }
    }
}
