package dev.tidemark.sink.postgres.staging;

import dev.tidemark.format.CopyWriter;
import dev.tidemark.http.Page;
import dev.tidemark.input.Json;
import dev.tidemark.input.Names;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.postgres.ListedRow;
import dev.tidemark.sink.postgres.Listing;
import dev.tidemark.sink.postgres.StoredTable;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What an ETL does with a staging table: it reads rows, and marks them as processed. */
public final class Processing {
    private final StagingTable staged;

    /**
     * Either an operation or keys.
     */
    @Schema(name = "ProcessedRows")
    public record Request(
            @Schema(description = "Marks the rows that process_row selects for this letter. Give this or keys")
            @Nullable
            RowOperation operation,

            @Schema(
                    description = "The keys to mark: each an object, a list in the key's order, or the value of a key "
                            + "of one column")
            @Nullable
            List<Object> keys,

            @Schema(description = "Refuses the call unless this cycle is the open one") @Nullable
            Integer cycle) {}

    @Schema(name = "Processed")
    public record Result(
            @Schema(description = "The open cycle") int cycle,

            @Schema(description = "How many rows were marked or purged")
            long processed,

            @Schema(description = "How many of them were deletes, and so removed")
            long purged) {}

    public Processing(StagingTable staged) {
        this.staged = staged;
    }

    public Page<ListedRow> rows(@Nullable RowOperation operation, @Nullable String after, int limit) {
        List<String> key = staged.warehouse().transaction(session -> staged.keyColumns(stored(session)));
        String query = "SELECT * FROM " + staged.table() + (operation == null ? "" : " WHERE " + selectedBy(operation));
        return staged.warehouse().page(List.of(Listing.of(query, key)), after, limit);
    }

    public Result mark(Request request) {
        if ((request.operation() == null) == (request.keys() == null)) {
            throw ProblemCode.INVALID_REQUEST.because("Give either 'operation' or 'keys'.");
        }
        return staged.warehouse().transaction(session -> {
            int cycle = requireOpenCycle(session, request.cycle());
            String selected = request.operation() != null
                    ? selectedBy(request.operation())
                    : selectedBy(session, Objects.requireNonNull(request.keys()));
            long purged =
                    session.execute("DELETE FROM " + staged.table() + " WHERE ibmsnap_operation = 'D' AND " + selected);
            long marked =
                    session.execute("UPDATE " + staged.table() + " SET load_status = " + cycle + " WHERE " + selected);
            return new Result(cycle, marked + purged, purged);
        });
    }

    private int requireOpenCycle(WarehouseSession session, @Nullable Integer expected) {
        String area = staged.area().name();
        int open = new CycleLog(session, staged.area())
                .keepOpenCycle()
                .orElseThrow(() -> ProblemCode.CONFLICT.because("No cycle of the staging area '" + area
                        + "' is open. POST /api/v1/staging-areas/" + area + "/cycles starts one."))
                .number();
        if (expected != null && expected != open) {
            throw ProblemCode.CONFLICT
                    .because("The open cycle is " + open + ", not " + expected + ".")
                    .with("cycle", open);
        }
        return open;
    }

    private String selectedBy(RowOperation operation) {
        return ProcessRow.selects(staged.area(), operation, staged.source().name());
    }

    /** Keys take the way of a run's rows, so they are read in the spelling in which they were sent. */
    private String selectedBy(WarehouseSession session, List<Object> keys) {
        RowSchema schema = staged.subscribed().schema();
        List<byte[]> lines = keys.stream().map(key -> line(key, schema)).toList();
        List<String> key = staged.keyColumns(stored(session));
        TableName named = session.temporary("keys", staged.table(), key);
        session.copy(
                named,
                key,
                out -> {
                    CopyWriter writer = new CopyWriter(schema, schema.key(), out);
                    for (byte[] line : lines) {
                        try {
                            writer.write(line, 0, null);
                        } catch (IllegalArgumentException | IndexOutOfBoundsException notBase64OrNoDate) {
                            throw malformedKey(schema.key());
                        }
                    }
                    writer.flush();
                },
                number -> "key " + number);
        session.analyze(named, key);
        return "(%1$s) IN (SELECT %1$s FROM %2$s)".formatted(TargetSql.list(key), named);
    }

    private byte[] line(Object typed, RowSchema schema) {
        List<String> key = schema.key();
        List<?> values = typed instanceof Map<?, ?> fields
                ? key.stream()
                        .map(column -> field(fields, staged.columnFor(column)))
                        .toList()
                : typed instanceof List<?> list ? list : List.of(typed);
        if (values.size() != key.size() || values.stream().anyMatch(value -> value == null || value instanceof Map)) {
            throw malformedKey(key);
        }
        Map<String, Object> line = new LinkedHashMap<>();
        IntStream.range(0, key.size()).forEach(i -> line.put(key.get(i), values.get(i)));
        return Json.MAPPER.writeValueAsBytes(line);
    }

    private static @Nullable Object field(Map<?, ?> fields, String column) {
        return Names.find(
                        "column",
                        column,
                        fields.keySet().stream().map(Object::toString).toList())
                .map(fields::get)
                .orElse(null);
    }

    private static Problem malformedKey(List<String> key) {
        return ProblemCode.INVALID_REQUEST.because(
                "Each of 'keys' needs a value for " + key + ", spelt as in the rows.");
    }

    private StoredTable stored(WarehouseSession session) {
        return StoredTable.find(session, staged.table())
                .orElseThrow(() -> ProblemCode.TARGET_UNAVAILABLE.because("The table "
                        + staged.table().display() + " has been dropped, and is about to be built again."));
    }
}
