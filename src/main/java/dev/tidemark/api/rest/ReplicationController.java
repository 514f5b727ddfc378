package dev.tidemark.api.rest;

import dev.tidemark.http.Caller;
import dev.tidemark.http.Dropped;
import dev.tidemark.http.Page;
import dev.tidemark.http.Prefer;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.ReplicationInspection;
import dev.tidemark.replication.ReplicationView;
import dev.tidemark.replication.ReplicationViews;
import dev.tidemark.replication.Replications;
import dev.tidemark.replication.plan.ReplicationDefinition;
import dev.tidemark.source.Privilege;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.nio.charset.StandardCharsets;
import java.util.List;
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
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/replications")
@Tag(name = "Replications")
class ReplicationController {
    private static final String ONE = "/{replication}";

    @Schema(example = "{\"tables\":[\"orders\"]}")
    record ReinitRequest(
            @Schema(description = "The tables to load again; by default all") @Nullable
            List<String> tables) {}

    @Schema(example = "{\"tables\":[\"invoices\"],\"columns\":[\"orders.note\"]}")
    record AdmitRequest(
            @Schema(description = "The held tables to let in") @Nullable
            List<String> tables,

            @Schema(description = "The held columns to let in, each as table.column") @Nullable
            List<String> columns) {}

    private final Replications replications;
    private final ReplicationViews views;
    private final ReplicationInspection inspection;

    ReplicationController(Replications replications, ReplicationViews views, ReplicationInspection inspection) {
        this.replications = replications;
        this.views = views;
        this.inspection = inspection;
    }

    @GetMapping
    @Operation(
            summary = "List the replications, without their tables",
            description = "Each comes with its status and lag.")
    Page<ReplicationView> listReplications(
            @RequestAttribute(Caller.ATTRIBUTE) Caller caller,
            @RequestParam(defaultValue = "") String after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
        return Page.of(views.following(Page.nameCursor(after), caller.replications()), limit, ReplicationView::name);
    }

    @PutMapping(ONE)
    @Operation(
            summary = "Declare a replication, or change it",
            description = "It waits until the tables are set up. Only tables that are new, or whose rows change by "
                    + "it, are loaded.")
    @ApiResponse(
            responseCode = "200",
            description = "It existed, or this is the plan of a dry run",
            content =
                    @Content(
                            schema =
                                    @Schema(
                                            oneOf = {ReplicationView.class, ReplicationInspection.ReplicationPlan.class
                                            })))
    @ApiResponse(
            responseCode = "201",
            description = "It is new",
            content = @Content(schema = @Schema(implementation = ReplicationView.class)))
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON_VALUE,
                            examples = {@ExampleObject(name = "A whole database", value = """
        {"connection":"shop","target":{"kind":"TABLE","connection":"dwh","schema":"shop"},"schedule":{"every":"10s"}}""")}))
    ResponseEntity<Object> putReplication(
            @PathVariable String replication,
            @RequestParam(defaultValue = "false")
                    @Parameter(description = "Show the plan and the missing privileges, and change nothing")
                    boolean dryRun,
            @RequestHeader(name = "Prefer", required = false) @Nullable String prefer,
            @RequestBody ReplicationDefinition definition) {
        if (dryRun) {
            return ResponseEntity.ok(inspection.dryRun(replication, definition));
        }
        boolean created = replications.put(replication, definition, Prefer.waitOf(prefer));
        return ResponseEntity.status(created ? HttpStatus.CREATED : HttpStatus.OK)
                .body(views.get(replication));
    }

    @GetMapping(ONE)
    @Operation(
            summary = "Show a replication with its lag and its tables",
            description = "Each table has its status, its method and the reason for that method.")
    ReplicationView getReplication(@PathVariable String replication) {
        return views.get(replication);
    }

    @DeleteMapping(ONE)
    @Operation(
            summary = "Drop a replication with all that it keeps in the source; the target's tables stay",
            description = "In the answer, `pending` says what it still waits for.")
    Dropped dropReplication(
            @PathVariable String replication,
            @RequestHeader(name = "Prefer", required = false) @Nullable String prefer) {
        return replications.drop(replication, Prefer.waitOf(prefer));
    }

    @PostMapping(ONE + "/pause")
    @Operation(summary = "Start no more runs", description = "Stored runs can still be read and confirmed.")
    ReplicationView pauseReplication(@PathVariable String replication) {
        replications.pause(replication, true);
        return views.get(replication);
    }

    @PostMapping(ONE + "/resume")
    @Operation(summary = "Allow runs again", description = "The next run brings what changed during the pause.")
    ReplicationView resumeReplication(@PathVariable String replication) {
        replications.pause(replication, false);
        return views.get(replication);
    }

    @PostMapping(ONE + "/reinit")
    @Operation(
            summary = "Make the next run load all tables again, or some",
            description = "The loads replace what the target or the reader has of those tables.")
    ReplicationView reinitReplication(
            @PathVariable String replication, @RequestBody(required = false) @Nullable ReinitRequest request) {
        List<String> tables = request == null ? null : request.tables();
        if (tables != null && tables.isEmpty()) {
            throw ProblemCode.INVALID_REQUEST.because("Name at least one table, or leave tables out to load all.");
        }
        replications.reinit(replication, orNone(tables), Prefer.waitOf(null));
        return views.get(replication);
    }

    @PostMapping(ONE + "/admit")
    @Operation(
            summary = "Let in tables and columns that are held",
            description = "Tables and columns are held under `newTables` or `newColumns` HOLD. The replication "
                    + "lists them.")
    ReplicationView admitToReplication(@PathVariable String replication, @RequestBody AdmitRequest request) {
        replications.admit(replication, orNone(request.tables()), orNone(request.columns()), Prefer.waitOf(null));
        return views.get(replication);
    }

    @GetMapping(ONE + "/authorization")
    @Operation(
            summary = "List the privileges that all tables need, and whether the role holds them",
            description = "Each item has the GRANT that gives it.")
    Page<Privilege> getReplicationAuthorization(@PathVariable String replication) {
        return Page.whole(inspection.authorization(replication));
    }

    @GetMapping(ONE + "/capture-script")
    @Operation(
            summary = "Give a DBA the SQL that installs or removes the capture of all tables",
            description = "Use it where Tidemark's role may not install the capture itself.")
    ResponseEntity<String> getReplicationScript(
            @PathVariable String replication, @RequestParam(defaultValue = "INSTALL") EntityController.Action action) {
        return ResponseEntity.ok()
                .contentType(new MediaType(MediaType.TEXT_PLAIN, StandardCharsets.UTF_8))
                .body(inspection.script(replication, action == EntityController.Action.REMOVE));
    }

    private static List<String> orNone(@Nullable List<String> names) {
        return Objects.requireNonNullElse(names, List.of());
    }
}
