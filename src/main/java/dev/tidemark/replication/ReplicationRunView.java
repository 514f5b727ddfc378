package dev.tidemark.replication;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tidemark.replication.state.ReplicationRun;
import dev.tidemark.replication.state.RunParts;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;

/**
 * A run with what it delivers.
 */
@Schema(name = "ReplicationRunWithTables")
public record ReplicationRunView(
        @JsonUnwrapped ReplicationRun run,

        @Schema(description = "All records, deletes included")
        long rows,

        @Schema(
                description = "The tables with something to deliver, in the order to apply. One that was loaded or "
                        + "read twice comes more than once")
        List<DeliveredTable> tables) {
    /**
     * The rows of one table.
     */
    public record DeliveredTable(
            @Schema(description = "The table's name in the source")
            String table,

            @Schema(description = "Its records, deletes included")
            long rows,

            @Schema(description = "How many of the records are deletes")
            long deletes,

            @Schema(description = "Whether the rows are the table's whole content")
            boolean replace,

            @Schema(description = "The address of the rows") String href) {}

    static ReplicationRunView of(ReplicationRun run, List<RunParts.RunPart> parts) {
        return new ReplicationRunView(
                run,
                parts.stream().mapToLong(RunParts.RunPart::rows).sum(),
                parts.stream()
                        .map(part -> new DeliveredTable(
                                part.table(),
                                part.rows(),
                                part.deletes(),
                                part.replaces(),
                                run.path() + "/parts/" + part.id() + "/rows"))
                        .toList());
    }
}
