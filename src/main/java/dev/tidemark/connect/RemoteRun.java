package dev.tidemark.connect;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A run, as the service describes it. */
record RemoteRun(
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

    record Shape(
            String vendor,
            List<SourceColumn> columns,
            List<String> key,
            String operationField,
            @Nullable String changeTimeField) {}

    record SourceColumn(
            String name,
            String type,
            boolean array,
            String sourceType,
            @Nullable Integer precision,
            @Nullable Integer scale) {}

    boolean isComplete() {
        return status.equals("COMPLETE");
    }

    boolean isCancelled() {
        return status.equals("CANCELLED");
    }

    boolean isGoing() {
        return !isComplete() && !isCancelled() && !status.equals("FAILED");
    }

    boolean isConfirmed() {
        return confirmedAt != null;
    }

    ServiceException failure() {
        return ServiceException.of(Objects.requireNonNull(error));
    }
}
