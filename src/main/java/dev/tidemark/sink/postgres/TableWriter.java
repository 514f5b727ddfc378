package dev.tidemark.sink.postgres;

import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.LiveRows;
import dev.tidemark.sink.RowDifferences;
import dev.tidemark.sink.Sink;
import dev.tidemark.sink.SubscribedTable;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes one subscription's runs into one kind of PostgreSQL table. {@link PostgresSink} owns the transaction and the
 * bookmark, and no two calls for one table overlap.
 */
public interface TableWriter {
    Warehouse warehouse();

    SubscribedTable subscribed();

    /** The table that only this subscription writes to. Its bookmark lies in the same schema. */
    TableName table();

    /** The table, in the same schema, under whose name an installation shows that it is alive. */
    default TableName guarded() {
        return table();
    }

    /** Names for users what no other subscription may write to. */
    default String claim() {
        return "the table " + table().display() + " of '" + warehouse().name() + "'";
    }

    /** Differs where rows that were applied under one definition are of no use under another. */
    String layout();

    /** Whether a row that comes twice is kept twice. */
    default boolean appends() {
        return false;
    }

    /** Whether it takes every change of a key that a run has, and not only the last. */
    default boolean keepsVersions() {
        return appends();
    }

    /** Whether runs must carry the time of each change. */
    default boolean needsChangeTime() {
        return false;
    }

    /** The name of the table's column for a field of the rows. */
    default String columnFor(String field) {
        return TargetSql.columnName(field);
    }

    /** The type for each of the table's columns that holds one of the schema's. */
    default Map<String, String> columnTypes(WarehouseSession session, RowSchema schema) {
        Map<String, String> types = new LinkedHashMap<>();
        WarehouseCatalog.typesFor(session, schema).forEach((field, type) -> types.put(columnFor(field), type));
        return types;
    }

    default List<String> columnsFor(Collection<String> fields) {
        return fields.stream().map(this::columnFor).toList();
    }

    /** False if a table has been dropped, so that all must be applied again. */
    default boolean intact(WarehouseSession session) {
        return session.has(table());
    }

    /**
     * Creates what is missing, and refuses what does not fit.
     *
     * @param afresh true if no run counts as applied
     * @return warnings
     */
    List<String> prepare(WarehouseSession session, boolean afresh);

    /** Why no run may be applied now. If there is no reason, none arises until the transaction ends. */
    default Optional<String> heldBy(WarehouseSession session) {
        return Optional.empty();
    }

    void apply(WarehouseSession session, RunCopier rows);

    default RowDifferences compare(WarehouseSession session, LiveRows rows) {
        throw Sink.incomparable();
    }

    /** Sets these fields to NULL wherever they are stored. A column that must not be NULL waits for the load. */
    default void erase(WarehouseSession session, List<String> fields) {
        StoredTable.find(session, table())
                .ifPresent(stored -> stored.clear(
                        session,
                        columnsFor(fields),
                        stored.columns().stream()
                                .filter(column -> !column.nullable())
                                .map(StoredTable.StoredColumn::name)
                                .toList(),
                        "true"));
    }
}
