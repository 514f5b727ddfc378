package dev.tidemark.sink.postgres.staging;

import dev.tidemark.capture.RunType;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.StoredRun;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.postgres.FieldMapping;
import dev.tidemark.sink.postgres.IncomingRows;
import dev.tidemark.sink.postgres.StoredTable;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TableWriter;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.Warehouse;
import dev.tidemark.sink.postgres.WarehouseCatalog;
import dev.tidemark.sink.postgres.WarehouseSession;
import dev.tidemark.source.Source;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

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
        fit(session, subscribed.schema());
        return List.of();
    }

    @Override
    public Optional<String> heldBy(WarehouseSession session) {
        return new CycleLog(session, area)
                .keepCyclesFromOpening()
                .map(cycle -> "Cycle " + cycle.number() + " of the staging area '" + area.name() + "' is open.");
    }

    @Override
    public void apply(WarehouseSession session, StoredRun load) {
        RowSchema schema = load.schema();
        StoredTable stored = fit(session, schema);
        String changeTime = load.type() == RunType.INIT ? null : schema.changeTimeField();
        FieldMapping values = FieldMapping.into(stored, Column.names(schema.columns()));
        IncomingRows rows = IncomingRows.receive(
                session,
                load,
                stored,
                values.with(changeTime, LOGMARKER),
                FieldMapping.into(stored, schema.key()).with(changeTime, LOGMARKER));

        // A change that committed late is raised into the window, and one from a clock that runs ahead is lowered.
        String now = TargetSql.literal(source.clock());
        String floor = TargetSql.literal(new CycleLog(session, area).previousCutOff(source.name()))
                + " + interval '1 microsecond'";
        String replicated = "greatest(%s, %s)".formatted(now, floor);
        String happened =
                changeTime == null ? replicated : "greatest(least(%s, %s), %s)".formatted(LOGMARKER, now, floor);

        if (load.replaces()) {
            session.execute("""
                    UPDATE %s t SET ibmsnap_operation = 'D', ibmsnap_logmarker = %s
                    WHERE ibmsnap_operation <> 'D' AND NOT EXISTS (SELECT FROM %s i WHERE %s)
                    """.formatted(table, replicated, rows.upserts(), TargetSql.match("t", "i", rows.key())));
        }
        stage(session, rows.deletes(), rows.key(), rows.key(), "'D'", "'D'", happened);
        String insertOrUpdate = "CASE t.ibmsnap_operation WHEN 'D' THEN 'I' ELSE 'U' END";
        stage(session, rows.upserts(), rows.key(), values.columns(), "'I'", insertOrUpdate, happened);
    }

    /** Leaves {@code load_status} alone, and the columns that the rows lack. */
    private void stage(
            WarehouseSession session,
            TableName rows,
            List<String> key,
            List<String> columns,
            String ifAbsent,
            String ifPresent,
            String logmarker) {
        List<String> overwritten = TargetSql.union(TargetSql.without(columns, key), List.of(LOGMARKER));
        session.execute("""
                INSERT INTO %1$s AS t (%2$s, ibmsnap_operation, ibmsnap_logmarker, load_status)
                SELECT %2$s, %3$s, %4$s, -1 FROM %5$s
                ON CONFLICT (%6$s) DO UPDATE SET %7$s, ibmsnap_operation = %8$s
                """.formatted(
                        table,
                        TargetSql.list(columns),
                        ifAbsent,
                        logmarker,
                        rows,
                        TargetSql.list(key),
                        TargetSql.each(overwritten, "%1$s = excluded.%1$s", ", "),
                        ifPresent));
    }

    private StoredTable fit(WarehouseSession session, RowSchema schema) {
        Map<String, String> types = WarehouseCatalog.typesFor(session, schema);
        for (String column : types.keySet()) {
            if (CONTROL_COLUMNS.contains(column)) {
                throw ProblemCode.INVALID_DEFINITION.because(
                        "The column '" + column
                                + "' has the name of a control column. Leave it out of the subscription, or rename it in a query.");
            }
        }
        types.put(OPERATION, "character(1)");
        types.put(LOGMARKER, "timestamp with time zone");
        types.put(LOAD_STATUS, "integer");
        return StoredTable.fit(session, table, types, schema.key());
    }
}
