package dev.tidemark.sink.postgres.mirror;

import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.LiveRows;
import dev.tidemark.sink.Naming;
import dev.tidemark.sink.RowDifferences;
import dev.tidemark.sink.Sink;
import dev.tidemark.sink.StoredRun;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.postgres.ColumnRetyper;
import dev.tidemark.sink.postgres.FieldMapping;
import dev.tidemark.sink.postgres.IncomingRows;
import dev.tidemark.sink.postgres.RunCopier;
import dev.tidemark.sink.postgres.StoredTable;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TableWriter;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.Warehouse;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One table that holds an entity's rows as they are, or as they came. */
record Mirror(Warehouse warehouse, TableName table, boolean appends, Naming naming, SubscribedTable subscribed)
        implements TableWriter {

    @Override
    public String layout() {
        return (appends ? "APPEND" : "OVERWRITE") + (naming == Naming.KEEP ? "" : " " + naming);
    }

    @Override
    public String columnFor(String field) {
        return TargetSql.columnName(naming.apply(field));
    }

    @Override
    public RowDifferences compare(WarehouseSession session, LiveRows rows) {
        if (appends) {
            throw Sink.incomparable();
        }
        RowSchema schema = rows.schema();
        StoredTable stored = StoredTable.fit(
                session, table, columnTypes(session, schema), columnsFor(schema.key()), ColumnRetyper.Mode.NEVER);
        return MirrorComparison.of(session, this, stored, "true", rows);
    }

    @Override
    public List<String> prepare(WarehouseSession session, boolean afresh) {
        Map<String, String> types = types(session, subscribed.schema());
        StoredTable.fit(session, table, types, uniqueKey(), ColumnRetyper.Mode.NEVER)
                .requireFilledBy(types.keySet());
        return afresh && !isEmpty(session)
                ? List.of("The table held rows already. A replacing run, such as an initial load, replaces them.")
                : List.of();
    }

    @Override
    public void apply(WarehouseSession session, RunCopier rows) {
        StoredRun run = rows.run();
        if (run.replaces() && uniqueKey().isEmpty()) {
            // TRUNCATE would block readers, and show those with an older snapshot an empty table.
            session.execute("DELETE FROM " + table);
        }
        Map<String, String> types = types(session, run.schema());
        StoredTable stored = StoredTable.fit(session, table, types, uniqueKey(), ColumnRetyper.Mode.of(run));
        FieldMapping fields = FieldMapping.into(stored, fields(run.schema()), this);
        if (isEmpty(session)) {
            rows.copy(session, Change.UPSERT, table, fields);
        } else if (!uniqueKey().isEmpty()) {
            FieldMapping key = FieldMapping.into(stored, run.schema().key(), this);
            IncomingRows.receive(session, rows, stored, stored.spell(uniqueKey()), fields, key)
                    .overwrite(session);
            if (run.replaces() && stored.ours()) {
                // A key whose old values did not fit its new type has waited as text until they were gone.
                StoredTable.fit(session, table, types, uniqueKey(), ColumnRetyper.Mode.LOSSLESS);
            }
        } else if (run.rereads() || (run.followsReread() && !subscribed.additive())) {
            // A NEW_STATUS reread goes past the pointer, so the next delta brings some of its rows again.
            appendWhatIsNew(session, rows, stored, fields);
        } else {
            rows.copy(session, Change.UPSERT, table, fields);
        }
    }

    /** Like EXCEPT ALL, so that equal rows of an entity without a key each count, but for columns of any type. */
    private void appendWhatIsNew(WarehouseSession session, RunCopier rows, StoredTable stored, FieldMapping fields) {
        RowSchema schema = rows.run().schema();
        boolean byKey = subscribed.additive() && !schema.key().isEmpty();
        List<String> identity = FieldMapping.into(stored, byKey ? schema.key() : Column.names(schema.columns()), this)
                .columns();
        TableName upserts = session.temporary("upserts", table, fields.columns());
        rows.copy(session, Change.UPSERT, upserts, fields);
        session.analyze(upserts, identity);
        session.execute("""
                WITH incoming AS (
                    SELECT i.*, %4$s AS tidemark_row, row_number() OVER (PARTITION BY %4$s) AS tidemark_copy FROM %3$s i
                ), present AS (
                    SELECT %4$s AS tidemark_row, count(*) AS tidemark_copies FROM %1$s i
                    WHERE %4$s IN (SELECT tidemark_row FROM incoming) GROUP BY 1
                )
                INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE
                SELECT %2$s FROM incoming LEFT JOIN present USING (tidemark_row)
                WHERE tidemark_copy > coalesce(tidemark_copies, 0)
                """.formatted(
                        table,
                        TargetSql.list(fields.columns()),
                        upserts,
                        "ROW(" + TargetSql.list("i", identity) + ")::text COLLATE \"C\""));
    }

    private List<String> uniqueKey() {
        return appends ? List.of() : columnsFor(subscribed.schema().key());
    }

    private boolean isEmpty(WarehouseSession session) {
        return !session.exists("SELECT FROM " + table);
    }

    private List<String> fields(RowSchema schema) {
        return TargetSql.union(
                Column.names(schema.columns()), changeTime(schema).stream().toList());
    }

    private Map<String, String> types(WarehouseSession session, RowSchema schema) {
        naming.requireDistinct(subscribed.entity(), fields(schema));
        Map<String, String> types = columnTypes(session, schema);
        changeTime(schema).ifPresent(field -> types.put(columnFor(field), "timestamp with time zone"));
        return types;
    }

    /** The change time is a column only where the subscription asks for it. */
    private Optional<String> changeTime(RowSchema schema) {
        return Optional.ofNullable(schema.changeTimeField())
                .filter(field -> field.equals(subscribed.schema().changeTimeField()));
    }
}
