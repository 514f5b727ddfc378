package dev.tidemark.connect.client;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A run, as the service describes it. */
public record RemoteRun(
        long number,
        String type,
        String status,
        long rows,
        long packages,
        boolean replace,
        boolean expired,
        Instant createdAt,
        @Nullable Instant confirmedAt,
        @Nullable Shape schema,
        @Nullable JsonNode error) {

    public record Shape(
            List<SourceColumn> columns,
            List<String> key,
            String operationField,
            @Nullable String changeTimeField) {}

    public record SourceColumn(
            String name,
            String type,
            boolean array,
            @Nullable Integer precision,
            @Nullable Integer scale,
            @Nullable Integer fractionDigits,
            @Nullable List<String> traits) {

        public boolean has(String trait) {
            return traits != null && traits.contains(trait);
        }
    }

    public boolean isComplete() {
        return status.equals("COMPLETE");
    }

    public boolean isReadable() {
        return isComplete() && !expired;
    }

    public boolean isCancelled() {
        return status.equals("CANCELLED");
    }

    public boolean isGoing() {
        return !isComplete() && !isCancelled() && !status.equals("FAILED");
    }

    public boolean isConfirmed() {
        return confirmedAt != null;
    }

    public boolean hasConfirmedRows() {
        return isConfirmed() && rows > 0;
    }

    public ServiceException failure() {
        return ServiceException.of(Objects.requireNonNull(error));
    }
}
