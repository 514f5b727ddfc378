package dev.tidemark.sink.postgres.staging;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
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

    /** @param unprocessed the rows that I, U and D still selected when the cycle was completed; null until then */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Replicated(
            String table,
            String entity,
            String subscriber,
            long run,
            long rows,
            @Nullable Long unprocessed) {
        Replicated leaving(long left) {
            return new Replicated(table, entity, subscriber, run, rows, left);
        }
    }

    /** The rows that the ETL left unprocessed in all tables; null unless they were counted on completion. */
    @JsonProperty
    public @Nullable Long unprocessed() {
        return runs.stream()
                .map(Replicated::unprocessed)
                .filter(Objects::nonNull)
                .reduce(Long::sum)
                .orElse(null);
    }

    @Schema(name = "CycleFailure")
    public record Failure(ProblemCode code, String detail) {}
}
