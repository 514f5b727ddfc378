package dev.tidemark.target.staging;

import dev.tidemark.target.sql.TableName;

/** A schema whose tables are replicated and processed in common cycles. */
public record StagingArea(String name, String connection, String schema) {

    TableName table(String table) {
        return new TableName(schema, table);
    }
}
