package dev.tidemark.sink.postgres.staging;

import dev.tidemark.capture.RunType;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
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
import dev.tidemark.source.Source;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One row a key, with what last happened to it and whether an ETL has loaded it. */
public record StagingTable(
        Warehouse warehouse, StagingArea area, TableName table, SubscribedTable subscribed, Source source)
        implements TableWriter {
    static final String OPERATION = "ibmsnap_operation";
    static final String LOGMARKER = "ibmsnap_logmarker";
    static final String LOAD_STATUS = "load_status";
    static final List<String> CONTROL_COLUMNS = List.of(OPERATION, LOGMARKER, LOAD_STATUS);

    static Set<String> sourcesOf(List<StagingTable> tables) {
        return tables.stream().map(each -> each.source().name()).collect(Collectors.toSet());
    }

    /** No operation but L would ever select these deletes, and no ETL needs them. */
    void purgeNeverLoaded(WarehouseSession session) {
        if (session.has(table)) {
            session.execute("DELETE FROM " + table + " WHERE ibmsnap_operation = 'D' AND load_status = -1");
        }
    }

    /** Counts the rows that the open cycle's I, U and D still select. */
    long countUnprocessed(WarehouseSession session) {
        if (!session.has(table)) {
            return 0;
        }
        String selected = Stream.of(RowOperation.I, RowOperation.U, RowOperation.D)
                .map(operation -> ProcessRow.selects(area, operation, source.name()))
                .collect(Collectors.joining(" OR "));
        return session.query("SELECT count(*) FROM " + table + " WHERE " + selected, (row, n) -> row.getLong(1))
                .get(0);
    }

    List<String> keyColumns(StoredTable stored) {
        return stored.spell(columnsFor(subscribed.schema().key()));
    }

    @Override
    public TableName guarded() {
        return area.cycles();
    }

    @Override
    public String columnFor(String field) {
        return CONTROL_COLUMNS.contains(field) ? TargetSql.substitute(field) : TargetSql.columnName(field);
    }

    @Override
    public String layout() {
        return "STAGING";
    }

    @Override
    public boolean needsChangeTime() {
        return true;
    }

    @Override
    public List<String> prepare(WarehouseSession session, boolean afresh) {
        new CycleLog(session, area).lock().addSource(source.name());
        if (StoredTable.find(session, table)
                .filter(found -> !found.columnNames().containsAll(CONTROL_COLUMNS))
                .isPresent()) {
            throw ProblemCode.INVALID_DEFINITION.because("In the target, " + table.display()
                    + " is no staging table: it lacks one of " + CONTROL_COLUMNS + ". Choose another name.");
        }
        fit(session, subscribed.schema(), ColumnRetyper.Mode.NEVER);
        return List.of();
    }

    @Override
    public Optional<String> heldBy(WarehouseSession session) {
        return new CycleLog(session, area)
                .keepCyclesFromOpening()
                .map(cycle -> "Cycle " + cycle.number() + " of the staging area '" + area.name() + "' is open.");
    }

    @Override
    public void apply(WarehouseSession session, RunCopier copier) {
        StoredRun run = copier.run();
        RowSchema schema = run.schema();
        StoredTable stored = fit(session, schema, ColumnRetyper.Mode.of(run));
        String changeTime = run.type() == RunType.INIT ? null : schema.changeTimeField();
        FieldMapping values = FieldMapping.into(stored, Column.names(schema.columns()), this);
        IncomingRows rows = IncomingRows.receive(
                session,
                copier,
                stored,
                keyColumns(stored),
                values.with(changeTime, LOGMARKER),
                FieldMapping.into(stored, schema.key(), this).with(changeTime, LOGMARKER));

        // A change that committed late is raised into the window, and one from a clock that runs ahead is lowered.
        String now = TargetSql.literal(source.clock());
        String floor = TargetSql.literal(new CycleLog(session, area).previousCutOff(source.name()))
                + " + interval '1 microsecond'";
        String replicated = "greatest(" + now + ", " + floor + ")";
        String happened =
                changeTime == null ? replicated : "greatest(least(" + LOGMARKER + ", " + now + "), " + floor + ")";

        if (run.replaces()) {
            stageAbsentKeys(session, rows, replicated);
        }
        stageDeletes(session, rows, happened);
        stageUpserts(session, rows, values.columns(), happened);
    }

    private void stageAbsentKeys(WarehouseSession session, IncomingRows rows, String logmarker) {
        session.execute(TargetSql.fill(
                """
                UPDATE {table} t SET ibmsnap_operation = 'D', ibmsnap_logmarker = {logmarker}
                WHERE ibmsnap_operation <> 'D' AND NOT EXISTS (SELECT FROM {upserts} i WHERE {sameKey})
                """,
                Map.of(
                        "table",
                        table,
                        "logmarker",
                        logmarker,
                        "upserts",
                        rows.upserts(),
                        "sameKey",
                        TargetSql.match("t", "i", rows.key()))));
    }

    private void stageDeletes(WarehouseSession session, IncomingRows rows, String logmarker) {
        session.execute(TargetSql.fill(
                """
                INSERT INTO {table} ({key}, ibmsnap_operation, ibmsnap_logmarker, load_status)
                SELECT {key}, 'D', {logmarker}, -1 FROM {deletes}
                ON CONFLICT ({key}) DO UPDATE SET ibmsnap_operation = 'D', ibmsnap_logmarker = excluded.ibmsnap_logmarker
                """,
                Map.of(
                        "table",
                        table,
                        "key",
                        TargetSql.list(rows.key()),
                        "logmarker",
                        logmarker,
                        "deletes",
                        rows.deletes())));
    }

    /** Leaves {@code load_status} alone, and the columns that the rows lack. */
    private void stageUpserts(WarehouseSession session, IncomingRows rows, List<String> columns, String logmarker) {
        List<String> overwritten = TargetSql.union(TargetSql.without(columns, rows.key()), List.of(LOGMARKER));
        session.execute(TargetSql.fill(
                """
                INSERT INTO {table} AS t ({columns}, ibmsnap_operation, ibmsnap_logmarker, load_status)
                SELECT {columns}, 'I', {logmarker}, -1 FROM {upserts}
                ON CONFLICT ({key}) DO UPDATE
                SET {newValues}, ibmsnap_operation = CASE t.ibmsnap_operation WHEN 'D' THEN 'I' ELSE 'U' END
                """,
                Map.of(
                        "table",
                        table,
                        "columns",
                        TargetSql.list(columns),
                        "logmarker",
                        logmarker,
                        "upserts",
                        rows.upserts(),
                        "key",
                        TargetSql.list(rows.key()),
                        "newValues",
                        TargetSql.takeExcluded(overwritten))));
    }

    private StoredTable fit(WarehouseSession session, RowSchema schema, ColumnRetyper.Mode mode) {
        Map<String, String> types = columnTypes(session, schema);
        types.put(OPERATION, "character(1)");
        types.put(LOGMARKER, "timestamp with time zone");
        types.put(LOAD_STATUS, "integer");
        return StoredTable.fit(session, table, types, columnsFor(schema.key()), mode);
    }
}
