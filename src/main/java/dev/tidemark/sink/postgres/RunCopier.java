package dev.tidemark.sink.postgres;

import dev.tidemark.format.CopyWriter;
import dev.tidemark.rows.Change;
import dev.tidemark.sink.StoredRun;

/** Copies a run's rows into PostgreSQL, and counts the values that it had to change for that. */
public final class RunCopier {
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
        if (run.count(change) == 0) {
            return;
        }

        boolean withOffset = fields.offsetColumn() != null;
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

    long nulledDates() {
        return nulledDates;
    }

    long replacedNuls() {
        return replacedNuls;
    }
}
