package dev.tidemark.api.rest;

import static io.swagger.v3.oas.annotations.media.Schema.RequiredMode.REQUIRED;

import dev.tidemark.http.Dropped;
import dev.tidemark.http.Page;
import dev.tidemark.http.Prefer;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.postgres.ListedRow;
import dev.tidemark.sink.postgres.staging.Cycle;
import dev.tidemark.sink.postgres.staging.Cycles;
import dev.tidemark.sink.postgres.staging.Processing;
import dev.tidemark.sink.postgres.staging.RowOperation;
import dev.tidemark.sink.postgres.staging.StagingArea;
import dev.tidemark.sink.postgres.staging.StagingAreas;
import dev.tidemark.sink.postgres.staging.StagingParameters;
import dev.tidemark.sink.postgres.staging.StagingTable;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.net.URI;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/staging-areas")
@Tag(name = "Staging")
class StagingController {
    private static final int LONGEST_IDEMPOTENCY_KEY = 255;

    private final StagingAreas areas;
    private final Cycles cycles;

    @Schema(name = "StagingAreaDefinition", example = "{\"connection\":\"dwh\",\"schema\":\"stage\"}")
    record Definition(
            @Schema(description = "A connection that targets may write to", requiredMode = REQUIRED) @Nullable
            String connection,

            @Schema(
                    description = "The schema for the staged tables, which no other area may have",
                    requiredMode = REQUIRED)
            @Nullable
            String schema) {}

    StagingController(StagingAreas areas, Cycles cycles) {
        this.areas = areas;
        this.cycles = cycles;
    }

    @PutMapping("/{area}")
    @Operation(
            summary = "Define a staging area, and create its schema",
            description = "Subscriptions join it with a target of the kind STAGING.")
    @ApiResponse(responseCode = "200", description = "It existed")
    @ApiResponse(responseCode = "201", description = "It is new")
    ResponseEntity<StagingArea> defineStagingArea(@PathVariable String area, @RequestBody Definition definition) {
        if (definition.connection() == null || definition.schema() == null) {
            throw ProblemCode.INVALID_DEFINITION.because("A staging area needs 'connection' and 'schema'.");
        }
        boolean created = areas.define(area, definition.connection(), definition.schema());
        return ResponseEntity.status(created ? HttpStatus.CREATED : HttpStatus.OK)
                .body(areas.get(area));
    }

    @GetMapping
    @Operation(summary = "List the staging areas", description = "Each comes with its connection and schema.")
    Page<StagingArea> listStagingAreas() {
        return Page.whole(areas.all());
    }

    @GetMapping("/{area}")
    @Operation(summary = "Show a staging area", description = "It tells where its tables are.")
    StagingArea getStagingArea(@PathVariable String area) {
        return areas.get(area);
    }

    @DeleteMapping("/{area}")
    @Operation(
            summary = "Forget a staging area that no subscription stages into; its tables stay",
            description = "Delete the targets that stage into it first.")
    Dropped deleteStagingArea(@PathVariable String area) {
        return Dropped.of(areas.delete(area));
    }

    @GetMapping("/{area}/parameters")
    @Operation(
            summary = "Show the extraction count and the window of each source connection",
            description = "A row is in the window if timeCutOffPrev < its logmarker <= timeCutOff.")
    Page<StagingParameters> getStagingParameters(@PathVariable String area) {
        return Page.whole(areas.parameters(areas.get(area)));
    }

    @PostMapping("/{area}/cycles")
    @Operation(
            summary = "Start a cycle, and replicate every subscription of the area",
            description = "One cycle is open at a time, and nothing is applied to the area until it ends.")
    @ApiResponse(responseCode = "201", description = "The cycle is open")
    @ApiResponse(responseCode = "202", description = "It is still replicating")
    ResponseEntity<Cycle> startCycle(
            @PathVariable String area,
            @RequestHeader(name = "Prefer", required = false) @Nullable String prefer,
            @RequestHeader(name = "Idempotency-Key", required = false) @Nullable String idempotencyKey) {
        if (idempotencyKey != null && (idempotencyKey.isBlank() || idempotencyKey.length() > LONGEST_IDEMPOTENCY_KEY)) {
            throw ProblemCode.INVALID_REQUEST.because(
                    "An Idempotency-Key has 1 to " + LONGEST_IDEMPOTENCY_KEY + " characters.");
        }
        Cycle cycle = cycles.start(areas.get(area), idempotencyKey, Prefer.waitOf(prefer));
        if (cycle.status() == Cycle.Status.FAILED) {
            Cycle.Failure error = Objects.requireNonNullElse(
                    cycle.error(), new Cycle.Failure(ProblemCode.CONFLICT, "The cycle was failed by another call."));
            throw error.code().because(error.detail()).with("cycle", cycle.number());
        }
        return ResponseEntity.status(
                        cycle.status() == Cycle.Status.REPLICATING ? HttpStatus.ACCEPTED : HttpStatus.CREATED)
                .location(URI.create("/api/v1/staging-areas/" + area + "/cycles/" + cycle.number()))
                .body(cycle);
    }

    @GetMapping("/{area}/cycles")
    @Operation(
            summary = "List the cycles, newest first",
            description = "Each comes with its status and the runs that it replicated.")
    Page<Cycle> listCycles(
            @PathVariable String area,
            @RequestParam(required = false) @Nullable Integer after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
        int before = Objects.requireNonNullElse(after, Integer.MAX_VALUE);
        return Page.of(areas.cycles(areas.get(area), before, Page.fetchSize(limit)).stream(), limit, Cycle::number);
    }

    @GetMapping("/{area}/cycles/{cycle}")
    @Operation(summary = "Show a cycle", description = "Poll it after a start that answered 202, until it is OPEN.")
    Cycle getCycle(@PathVariable String area, @PathVariable int cycle) {
        return cycles.get(areas.get(area), cycle);
    }

    @PostMapping("/{area}/cycles/{cycle}/complete")
    @Operation(
            summary = "End a cycle, and move the window on",
            description = "In the answer, `unprocessed` counts the rows that I, U and D still selected.")
    Cycle completeCycle(@PathVariable String area, @PathVariable int cycle) {
        return cycles.complete(areas.get(area), cycle);
    }

    @PostMapping("/{area}/cycles/{cycle}/fail")
    @Operation(
            summary = "End a cycle, and leave its rows to the next",
            description = "The window stays, so the next cycle spans this one's too.")
    Cycle failCycle(@PathVariable String area, @PathVariable int cycle) {
        return cycles.fail(areas.get(area), cycle);
    }

    @GetMapping("/{area}/tables")
    @Operation(
            summary = "List the tables of a staging area",
            description = "Each comes with the subscription that fills it.")
    Page<StagedTable> listStagingTables(@PathVariable String area) {
        return Page.whole(
                areas.tablesOf(areas.get(area)).stream().map(StagedTable::of).toList());
    }

    record StagedTable(
            @Schema(description = "The table's name in the area")
            String table,

            @Schema(description = "The connection of its source")
            String connection,

            @Schema(description = "The entity's name") String entity,
            @Schema(description = "The reader's name") String subscriber) {
        static StagedTable of(StagingTable staged) {
            SubscribedTable subscribed = staged.subscribed();
            return new StagedTable(
                    staged.table().name(),
                    subscribed.connection(),
                    subscribed.entity(),
                    subscribed.id().subscriber());
        }
    }

    @GetMapping("/{area}/tables/{table}/rows")
    @Operation(
            summary = "List the staged rows that process_row selects, or all of them",
            description = "They come in key order, with `ibmsnap_operation`, `ibmsnap_logmarker` and `load_status`.")
    Page<ListedRow> listStagedRows(
            @PathVariable String area,
            @PathVariable String table,
            @RequestParam(required = false)
                    @Parameter(
                            description =
                                    "I selects the rows to insert, U to update, D to delete, A both I and U, and L all of"
                                            + " the window. J and V are I and U with no upper bound, and N was never loaded")
                    @Nullable
                    RowOperation operation,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
        return new Processing(areas.table(areas.get(area), table)).rows(operation, after, limit);
    }

    @PostMapping("/{area}/tables/{table}/processed")
    @Operation(
            summary = "Mark rows as loaded by the open cycle, and purge those that were deleted",
            description = "Call it once your ETL has loaded the rows. It needs an open cycle.")
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON_VALUE,
                            examples = {
                                @ExampleObject(name = "By operation", value = "{\"operation\":\"A\"}"),
                                @ExampleObject(name = "By key", value = "{\"keys\":[{\"id\":1},{\"id\":2}]}")
                            }))
    Processing.Result markProcessed(
            @PathVariable String area, @PathVariable String table, @RequestBody Processing.Request request) {
        return new Processing(areas.table(areas.get(area), table)).mark(request);
    }
}
