package dev.tidemark.sink.postgres.mirror;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.LiveRows;
import dev.tidemark.sink.Naming;
import dev.tidemark.sink.RowDifferences;
import dev.tidemark.sink.StoredRun;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.postgres.ColumnRetyper;
import dev.tidemark.sink.postgres.RunCopier;
import dev.tidemark.sink.postgres.StoredTable;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TableWriter;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.Warehouse;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.List;
import java.util.Map;

/** A slowly changing dimension of type 2: a row for each version of a key, with the time in which it was valid. */
record HistoryTable(Warehouse warehouse, TableName table, Naming naming, SubscribedTable subscribed)
        implements TableWriter {
    static final String VALID_FROM = "valid_from";
    static final String VALID_TO = "valid_to";

    @Override
    public String layout() {
        return "HISTORY " + naming;
    }

    @Override
    public boolean keepsVersions() {
        return true;
    }

    @Override
    public String columnFor(String field) {
        String name = naming.apply(field);
        boolean taken = name.equalsIgnoreCase(VALID_FROM)
                || name.equalsIgnoreCase(VALID_TO)
                || name.startsWith(TargetSql.OWN_PREFIX);
        return taken ? TargetSql.substitute(name) : TargetSql.columnName(name);
    }

    @Override
    public List<String> prepare(WarehouseSession session, boolean afresh) {
        boolean isNew = !session.has(table);
        RowSchema schema = subscribed.schema();
        fit(session, schema, ColumnRetyper.Mode.NEVER)
                .requireFilledBy(TargetSql.union(columnsFor(Column.names(schema.columns())), List.of(VALID_FROM)));
        if (isNew) {
            session.execute("CREATE UNIQUE INDEX ON %s (%s) WHERE valid_to IS NULL"
                    .formatted(table, TargetSql.list(columnsFor(schema.key()))));
        }
        return List.of();
    }

    @Override
    public void apply(WarehouseSession session, RunCopier rows) {
        StoredRun run = rows.run();
        // Old versions stay through a replacing run, so no change of type may lose their values.
        StoredTable stored =
                fit(session, run.schema(), run.replaces() ? ColumnRetyper.Mode.LOSSLESS : ColumnRetyper.Mode.AS_NEEDED);
        new HistoryMerge(session, this, stored, rows).execute();
        if (run.isFolded()) {
            session.warn(
                    "The runs up to " + run.number()
                            + " were applied as one, since the target had refused the first. Their earlier versions are missing.");
        }
    }

    @Override
    public RowDifferences compare(WarehouseSession session, LiveRows rows) {
        StoredTable stored = fit(session, rows.schema(), ColumnRetyper.Mode.NEVER);
        return MirrorComparison.of(session, this, stored, VALID_TO + " IS NULL", rows);
    }

    private StoredTable fit(WarehouseSession session, RowSchema schema, ColumnRetyper.Mode mode) {
        naming.requireDistinct(subscribed.entity(), Column.names(schema.columns()));
        Map<String, String> types = columnTypes(session, schema);
        types.put(VALID_FROM, "timestamp with time zone");
        types.put(VALID_TO, "timestamp with time zone");
        return StoredTable.fit(
                session,
                table,
                types,
                TargetSql.union(columnsFor(subscribed.schema().key()), List.of(VALID_FROM)),
                mode);
    }
}
