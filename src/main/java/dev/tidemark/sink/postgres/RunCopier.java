package dev.tidemark.sink.postgres;

import dev.tidemark.format.BinaryCopyWriter;
import dev.tidemark.format.CopyWriter;
import dev.tidemark.rows.Change;
import dev.tidemark.sink.StoredRun;
import java.util.List;

/** Copies a run's rows into PostgreSQL, and counts the values that it had to change for that. */
public final class RunCopier {
    /** From this many rows on, binary COPY saves more than its look at the catalogue and its savepoint cost. */
    private static final int BINARY_ROWS = 2000;

    private final StoredRun run;
    private long nulledDates;
    private long replacedNuls;

    RunCopier(StoredRun run) {
        this.run = run;
    }

    public StoredRun run() {
        return run;
    }

    /** Copies the run's upserts, or its deletes, into a table.  */
    public void copy(WarehouseSession session, Change change, TableName table, FieldMapping fields) {
        long rows = run.count(change);
        boolean withOffset = fields.offsetColumn() != null;
        if (rows == 0 || (rows >= BINARY_ROWS && !withOffset && copyBinary(session, change, table, fields))) {
            return;
        }
        WarehouseSession.CopyData data = out -> {
            CopyWriter writer = fields.writer(run.schema(), out);
            run.forEach(
                    change,
                    (ndjson, start, number, record) ->
                            writer.write(ndjson, start, withOffset ? run.offset(number, record) : null));
            writer.flush();
            nulledDates += writer.nulledDates();
            replacedNuls += writer.replacedNuls();
        };
        session.copy(table, fields.columns(), data, line -> "the row at offset " + run.offsetOf(change, line));
    }

    /** Where this fails, text either takes the rows or says what is wrong with them. */
    private boolean copyBinary(WarehouseSession session, Change change, TableName table, FieldMapping fields) {
        StoredTable stored = StoredTable.find(session, table).orElseThrow();
        List<String> types = fields.columns().stream()
                .map(column -> stored.column(column).orElseThrow().type())
                .toList();
        return BinaryCopyWriter.of(
                        run.schema(), List.copyOf(fields.columnByField().keySet()), types)
                .map(writer -> session.attemptBinaryCopy(table, fields.columns(), out -> {
                    // A share has a load's rows in the order of their keys, which an index takes fastest.
                    run.shares(1)
                            .get(0)
                            .forEach(change, (ndjson, start, number, record) -> writer.write(ndjson, start, out));
                    writer.finish(out);
                }))
                .orElse(false);
    }

    long nulledDates() {
        return nulledDates;
    }

    long replacedNuls() {
        return replacedNuls;
    }
}
