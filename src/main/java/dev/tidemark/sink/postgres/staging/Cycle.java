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
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Cycle(
        @Schema(description = "The cycle's number, which is the extraction count")
        int number,

        @Schema(description = "REPLICATING while rows come in, then OPEN until you complete or fail it")
        Status status,

        @Schema(description = "When it was started") Instant startedAt,

        @Schema(description = "When its replication ended") @Nullable
        Instant replicatedAt,

        @Schema(description = "When it ended") @Nullable Instant endedAt,
        @Schema(description = "What it replicated") List<Replicated> runs,

        @Schema(description = "Why its replication failed") @Nullable
        Failure error) {

    @Schema(name = "CycleStatus")
    public enum Status {
        REPLICATING,
        OPEN,
        COMPLETE,
        FAILED
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Replicated(
            @Schema(description = "The staged table") String table,
            @Schema(description = "The entity's name") String entity,
            @Schema(description = "The reader's name") String subscriber,

            @Schema(description = "The run that was applied")
            long run,

            @Schema(description = "The run's records, deletes included")
            long rows,

            @Schema(
                    description = "The rows that I, U and D still selected when the cycle was completed; null until "
                            + "then")
            @Nullable
            Long unprocessed) {
        Replicated leaving(long left) {
            return new Replicated(table, entity, subscriber, run, rows, left);
        }
    }

    /** The rows that the ETL left unprocessed in all tables; null unless they were counted on completion. */
    @JsonProperty
    @Schema(description = "The sum of the runs' unprocessed rows; null until the cycle is completed")
    public @Nullable Long unprocessed() {
        return runs.stream()
                .map(Replicated::unprocessed)
                .filter(Objects::nonNull)
                .reduce(Long::sum)
                .orElse(null);
    }

    @Schema(name = "CycleFailure")
    public record Failure(
            @Schema(description = "The stable name of the cause")
            ProblemCode code,

            @Schema(description = "The cause and the remedy, for a person")
            String detail) {}
}
