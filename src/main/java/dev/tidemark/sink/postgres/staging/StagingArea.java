package dev.tidemark.sink.postgres.staging;

import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;

/** A schema whose tables are replicated and processed in common cycles. */
public record StagingArea(String name, String connection, String schema) {

    TableName table(String table) {
        return new TableName(schema, table);
    }

    /** The table of its cycles, whose name also stands for the whole area in locks and signs of life. */
    TableName cycles() {
        return table(TargetSql.OWN_PREFIX + "cycles");
    }
}
