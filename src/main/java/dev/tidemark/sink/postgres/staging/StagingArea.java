package dev.tidemark.sink.postgres.staging;

import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import io.swagger.v3.oas.annotations.media.Schema;

/** A schema whose tables are replicated and processed in common cycles. */
public record StagingArea(
        @Schema(description = "The area's name") String name,

        @Schema(description = "The connection that holds its tables")
        String connection,

        @Schema(description = "The schema of its tables") String schema) {

    TableName table(String table) {
        return new TableName(schema, table);
    }

    /** The table of its cycles, whose name also stands for the whole area in locks and signs of life. */
    TableName cycles() {
        return table(TargetSql.OWN_PREFIX + "cycles");
    }
}
