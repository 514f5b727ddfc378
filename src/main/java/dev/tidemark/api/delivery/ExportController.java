package dev.tidemark.api.delivery;

import dev.tidemark.definition.entity.EntityRows;
import dev.tidemark.format.RowFormat;
import dev.tidemark.format.RowWriter;
import dev.tidemark.rows.RowSchema;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Rows")
class ExportController {
    private final EntityRows rows;
    private final Slots slots;

    ExportController(EntityRows rows, Slots slots) {
        this.rows = rows;
        this.slots = slots;
    }

    @GetMapping("/api/v1/entities/{entity}/export")
    @Operation(
            summary = "Download an entity's rows as they are now, with no subscription and no operation field",
            description = "It moves no pointer and stores nothing. The entity's masks apply.")
    @ApiResponse(
            responseCode = "200",
            description = "All rows, from one snapshot",
            content = {
                @Content(mediaType = "text/csv", schema = @Schema(type = "string", format = "binary")),
                @Content(
                        mediaType = "application/vnd.apache.parquet",
                        schema = @Schema(type = "string", format = "binary")),
                @Content(mediaType = "application/x-ndjson", schema = @Schema(type = "string", format = "binary"))
            })
    void exportEntity(
            @PathVariable String entity,
            @RequestParam(required = false) @Parameter(description = "CSV, unless Accept names another") @Nullable
                    RowFormat format,
            @RequestParam(required = false) @Parameter(description = "Only these columns") @Nullable
                    List<String> columns,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        Representation representation = Representation.preferring(RowFormat.CSV, request, format);
        try (Slots.Slot slot = slots.download(representation.format());
                Download download = new Download(entity, representation, response)) {
            rows.export(entity, columns, download);
            download.finish();
        }
    }

    private static final class Download implements EntityRows.Receiver, AutoCloseable {
        private final String entity;
        private final Representation representation;
        private final HttpServletResponse response;
        private final Body body;
        private @Nullable RowWriter writer;

        Download(String entity, Representation representation, HttpServletResponse response) throws IOException {
            this.entity = entity;
            this.representation = representation;
            this.response = response;
            body = new Body(response.getOutputStream(), representation.coding());
        }

        @Override
        public void begin(RowSchema schema) {
            representation.describe(response, entity);
            writer = representation.format().open(schema, body);
        }

        @Override
        public void write(byte[] lines, int length) throws IOException {
            Objects.requireNonNull(writer).write(lines, 0, length);
        }

        void finish() throws IOException {
            Objects.requireNonNull(writer).finish();
            body.finish();
        }

        @Override
        public void close() throws IOException {
            if (writer != null) {
                writer.close();
            }
            body.close();
        }
    }
}
