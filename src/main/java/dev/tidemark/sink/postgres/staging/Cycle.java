package dev.tidemark.sink.postgres.staging;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One round of replication and processing. Its number is the extraction count.
 *
 * @param runs what it replicated
 * @param error why its replication failed
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Cycle(
        int number,
        Status status,
        Instant startedAt,
        @Nullable Instant replicatedAt,
        @Nullable Instant endedAt,
        List<Replicated> runs,
        @Nullable Failure error) {

    @Schema(name = "CycleStatus")
    public enum Status {
        REPLICATING,
        OPEN,
        COMPLETE,
        FAILED
    }

    public record Replicated(String table, String entity, String subscriber, long run, long rows) {}

    @Schema(name = "CycleFailure")
    public record Failure(ProblemCode code, String detail) {}
}
