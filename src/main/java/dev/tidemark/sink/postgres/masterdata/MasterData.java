package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.capture.RunType;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.StoredRun;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.FieldMapping;
import dev.tidemark.sink.postgres.IncomingRows;
import dev.tidemark.sink.postgres.StoredTable;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TableWriter;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.Warehouse;
import dev.tidemark.sink.postgres.WarehouseCatalog;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;

/**
 * The destination of one subscription in a characteristic.
 *
 * @param alone whether no other subscription brings the same kind of content
 */
record MasterData(
        Warehouse warehouse,
        Characteristic characteristic,
        TargetDefinition definition,
        SubscribedTable subscribed,
        Content content,
        BooleanSupplier alone)
        implements TableWriter {

    /** That of the kept rows. */
    @Override
    public TableName table() {
        TableName built = content instanceof Hierarchy ? characteristic.h() : characteristic.p();
        return built.sibling(characteristic.sourceRowsPrefix(built) + TargetSql.digest(subscribed.toString()));
    }

    @Override
    public String claim() {
        return content.claim().orElseGet(TableWriter.super::claim);
    }

    @Override
    public String layout() {
        return Json.write(definition);
    }

    @Override
    public boolean intact(WarehouseSession session) {
        return session.has(table())
                && (content instanceof Hierarchy
                        ? session.has(characteristic.h())
                        : new MasterTables(session, characteristic).haveKeys());
    }

    @Override
    public List<String> prepare(WarehouseSession session, boolean afresh) {
        new MasterTables(session, characteristic).lock();
        if (afresh) {
            session.execute("DROP TABLE IF EXISTS " + table());
        }
        fit(session, subscribed.schema());
        indexByKey(session);
        return content.warnings();
    }

    @Override
    public void apply(WarehouseSession session, StoredRun load) {
        new MasterTables(session, characteristic).lock();
        if (!intact(session)) {
            throw ProblemCode.TARGET_UNAVAILABLE.because(
                    "A table of '" + characteristic.name() + "' has been dropped, and is about to be built again.");
        }
        RowSchema schema = load.schema();
        List<String> missing = TargetSql.without(neededColumns(), Column.names(schema.columns()));
        if (!missing.isEmpty() && load.type() == RunType.FULL && !load.replaces()) {
            // A FULL run with columns of its own moves no pointer, so the deltas bring all that it could.
            return;
        }
        if (!missing.isEmpty()) {
            throw ProblemCode.INVALID_DEFINITION.because("The run lacks the columns " + missing
                    + ". Restore them in the source, then start a FULL run, which replaces this one.");
        }
        StoredTable kept = fit(session, schema);
        FieldMapping fields = FieldMapping.into(kept, neededColumns()).withOffset(SourceRows.OFFSET);
        IncomingRows incoming =
                IncomingRows.receive(session, load, kept, fields, FieldMapping.into(kept, schema.key()));
        content.load(session, new SourceRows(kept, incoming, alone.getAsBoolean()));
    }

    private List<String> neededColumns() {
        return TargetSql.union(
                TargetSql.union(subscribed.schema().key(), content.brought().values()), content.auxiliary());
    }

    /** Kept rows have the characteristic's own types, so that they compare with its rows. */
    private StoredTable fit(WarehouseSession session, RowSchema schema) {
        Map<String, String> types = WarehouseCatalog.typesFor(session, schema);
        types.keySet().retainAll(neededColumns());
        if (!schema.vendor().equals("postgresql")) {
            // Other sources have dates that PostgreSQL lacks, such as 0000-00-00 for an open end.
            content.auxiliary().forEach(column -> types.put(column, "text"));
        }
        Map<String, String> brought = new LinkedHashMap<>();
        content.brought().forEach((name, column) -> brought.put(name, Objects.requireNonNull(types.get(column))));
        new MasterTables(session, characteristic)
                .fit(brought)
                .forEach((name, type) ->
                        types.put(Objects.requireNonNull(content.brought().get(name)), type));
        types.put(SourceRows.OFFSET, "text");
        return StoredTable.fit(session, table(), types, schema.key());
    }

    /** Finds all rows of a touched key, where the entity's key does not start with it. */
    private void indexByKey(WarehouseSession session) {
        List<String> key =
                characteristic.key().stream().map(content.brought()::get).toList();
        List<String> entityKey = subscribed.schema().key();
        boolean served = entityKey.size() >= key.size()
                && entityKey.subList(0, key.size()).containsAll(key);
        TableName index = table().sibling(table().name() + "_key");
        if (!served && !key.contains(null) && !session.has(index)) {
            session.execute(
                    "CREATE INDEX %s ON %s (%s)".formatted(TargetSql.id(index.name()), table(), TargetSql.list(key)));
        }
    }
}
