package dev.tidemark.replication;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tidemark.replication.state.ReplicationRun;
import dev.tidemark.replication.state.RunParts;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;

/**
 * A run with what it delivers.
 *
 * @param rows all records, deletes included
 * @param tables those with something to deliver. One that was loaded or read twice in this run comes more than once, in the order to apply
 */
@Schema(name = "ReplicationRunWithTables")
public record ReplicationRunView(@JsonUnwrapped ReplicationRun run, long rows, List<DeliveredTable> tables) {
    /**
     * The rows of one table.
     *
     * @param replace whether they are the table's whole content
     * @param href the address of the rows
     */
    public record DeliveredTable(String table, long rows, long deletes, boolean replace, String href) {}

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
