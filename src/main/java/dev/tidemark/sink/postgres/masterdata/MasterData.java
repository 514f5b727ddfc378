package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.capture.RunType;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.StoredRun;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.ColumnRetyper;
import dev.tidemark.sink.postgres.FieldMapping;
import dev.tidemark.sink.postgres.IncomingRows;
import dev.tidemark.sink.postgres.RunCopier;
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
import java.util.stream.Stream;

/**
 * Loads one subscription into a characteristic, by way of a table that keeps the source's rows.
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

    @Override
    public TableName table() {
        return characteristic.sourceRows(subscribed.id(), definition.kind());
    }

    @Override
    public TableName guarded() {
        return characteristic.p();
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
        fit(session, subscribed.schema(), ColumnRetyper.Mode.NEVER);
        session.execute("COMMENT ON TABLE " + table() + " IS "
                + TargetSql.literal(StoredTable.OURS + ": the rows of the subscription " + subscribed.id()
                        + " for the characteristic " + characteristic.name()));
        indexByKey(session);
        return content.warnings();
    }

    @Override
    public void apply(WarehouseSession session, RunCopier rows) {
        StoredRun run = rows.run();
        new MasterTables(session, characteristic).lock();
        if (!intact(session)) {
            throw ProblemCode.TARGET_UNAVAILABLE.because(
                    "A table of '" + characteristic.name() + "' has been dropped, and is about to be built again.");
        }
        RowSchema schema = run.schema();
        List<String> missing = TargetSql.without(neededColumns(), fieldsOf(schema));
        if (!missing.isEmpty() && run.type() == RunType.FULL && !run.replaces()) {
            // A FULL run with columns of its own moves no pointer, so the deltas bring all that it could.
            return;
        }
        if (!missing.isEmpty()) {
            throw ProblemCode.INVALID_DEFINITION.because("The run lacks the columns " + missing
                    + ". Restore them in the source, then start a FULL run, which replaces this one.");
        }
        StoredTable kept = fit(session, schema, ColumnRetyper.Mode.of(run));
        IncomingRows incoming = IncomingRows.receive(
                session,
                rows,
                kept,
                kept.spell(columnsFor(schema.key())),
                FieldMapping.into(kept, neededColumns(), this).withOffset(SourceRows.OFFSET),
                FieldMapping.into(kept, schema.key(), this));
        content.load(session, new SourceRows(kept, incoming, alone.getAsBoolean()));
    }

    /** Both versions lose the values, but only for the keys that this subscription may have brought. */
    @Override
    public void erase(WarehouseSession session, List<String> fields) {
        new MasterTables(session, characteristic).lock();
        List<String> attributes = characteristic.allAttributes().stream()
                .filter(attribute -> fields.contains(content.brought().getOrDefault(attribute, "")))
                .toList();
        if (!attributes.isEmpty()) {
            List<String> key = characteristic.key();
            String ours = alone.getAsBoolean()
                    ? "true"
                    : "(%s) IN (SELECT %s FROM %s)"
                            .formatted(
                                    TargetSql.list(key),
                                    TargetSql.list(columnsFor(key.stream()
                                            .map(content.brought()::get)
                                            .toList())),
                                    table());
            for (TableName table : List.of(characteristic.p(), characteristic.q())) {
                StoredTable.find(session, table).ifPresent(stored -> stored.clear(session, attributes, key, ours));
            }
        }
        TableWriter.super.erase(session, fields);
    }

    private static List<String> fieldsOf(RowSchema schema) {
        return TargetSql.union(
                Column.names(schema.columns()),
                Stream.ofNullable(schema.changeTimeField()).toList());
    }

    private List<String> neededColumns() {
        return TargetSql.union(
                TargetSql.union(subscribed.schema().key(), content.brought().values()), content.auxiliary());
    }

    /** The source's rows are kept in the characteristic's own types, so that they compare with its rows. */
    private StoredTable fit(WarehouseSession session, RowSchema schema, ColumnRetyper.Mode mode) {
        Map<String, String> types = WarehouseCatalog.typesFor(session, schema);
        if (schema.changeTimeField() != null) {
            types.put(schema.changeTimeField(), "timestamp with time zone");
        }
        types.keySet().retainAll(neededColumns());
        for (Column column : schema.columns()) {
            if (column.has(ColumnTrait.ZERO_DATES) && content.auxiliary().contains(column.name())) {
                // Here 0000-00-00 stands for an open end, and such a column is often part of the key.
                types.put(column.name(), "text");
            }
        }
        Map<String, String> brought = new LinkedHashMap<>();
        content.brought().forEach((name, column) -> brought.put(name, Objects.requireNonNull(types.get(column))));
        MasterTables tables = new MasterTables(session, characteristic);
        if (mode != ColumnRetyper.Mode.NEVER) {
            // Where several sources bring an attribute, none of them decides its type alone.
            boolean decides = mode == ColumnRetyper.Mode.ALWAYS && alone.getAsBoolean();
            tables.retype(brought, decides ? ColumnRetyper.Mode.LOSSLESS : ColumnRetyper.Mode.AS_NEEDED);
        }
        tables.fit(brought)
                .forEach((name, type) ->
                        types.put(Objects.requireNonNull(content.brought().get(name)), type));
        Map<String, String> columns = new LinkedHashMap<>();
        types.forEach((field, type) -> columns.put(columnFor(field), type));
        columns.put(SourceRows.OFFSET, "text");
        return StoredTable.fit(session, table(), columns, columnsFor(schema.key()), mode);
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
            session.execute("CREATE INDEX %s ON %s (%s)"
                    .formatted(TargetSql.id(index.name()), table(), TargetSql.list(columnsFor(key))));
        }
    }
}
