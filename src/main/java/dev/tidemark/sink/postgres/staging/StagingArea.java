package dev.tidemark.sink.postgres.staging;

import dev.tidemark.sink.postgres.TableName;

/** A schema whose tables are replicated and processed in common cycles. */
public record StagingArea(String name, String connection, String schema) {

    TableName table(String table) {
        return new TableName(schema, table);
    }
}
