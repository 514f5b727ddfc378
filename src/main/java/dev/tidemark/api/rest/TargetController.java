package dev.tidemark.api.rest;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.http.Caller;
import dev.tidemark.http.Dropped;
import dev.tidemark.http.Page;
import dev.tidemark.http.Prefer;
import dev.tidemark.http.StatusFilter;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.TargetView;
import dev.tidemark.sink.Targets;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Set;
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
@RequestMapping("/api/v1")
@Tag(name = "Targets")
class TargetController {
    private static final String TARGET = "/subscriptions/{entity}/{subscriber}/target";

    private final Targets targets;

    TargetController(Targets targets) {
        this.targets = targets;
    }

    @PutMapping(TARGET)
    @Operation(
            summary = "Have each complete run applied to a target, and then confirmed",
            description = "The subscription must exist. It checks the target and creates its tables. From then on, "
                    + "`delta` and `ack` are refused.")
    @ApiResponse(responseCode = "200", description = "It existed")
    @ApiResponse(responseCode = "201", description = "It is new")
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON_VALUE,
                            examples = {
                                @ExampleObject(name = "A mirror", value = """
            {"kind":"TABLE","connection":"dwh","table":"public.orders","mode":"OVERWRITE"}"""),
                                @ExampleObject(
                                        name = "A staging table",
                                        description = "After PUT /staging-areas/wca",
                                        value = """
            {"kind":"STAGING","area":"wca","table":"orders"}"""),
                                @ExampleObject(
                                        name = "Attributes of cost_centers",
                                        description =
                                                "For an entity on cost_centers, after PUT /characteristics/costcenter",
                                        value = """
            {"kind":"ATTRIBUTES","characteristic":"costcenter","dateFrom":"valid_from","dateTo":"valid_to"}"""),
                                @ExampleObject(
                                        name = "Texts of cost_center_texts",
                                        description = "For an entity on cost_center_texts",
                                        value = """
            {"kind":"TEXTS","characteristic":"costcenter","language":"lang",
             "short":"short_text","medium":"medium_text","long":"long_text"}"""),
                                @ExampleObject(
                                        name = "The hierarchy of cost_center_hierarchy",
                                        description = "For an entity on cost_center_hierarchy",
                                        value = """
            {"kind":"HIERARCHY","characteristic":"costcenter","hierarchy":"org","node":"node","parent":"parent"}""")
                            }))
    ResponseEntity<TargetView> defineTarget(
            @PathVariable String entity,
            @PathVariable @Parameter(example = "mirror") String subscriber,
            @RequestBody TargetDefinition definition) {
        SubscriptionId id = new SubscriptionId(entity, subscriber);
        boolean created = targets.define(id, definition);
        return ResponseEntity.status(created ? HttpStatus.CREATED : HttpStatus.OK)
                .body(targets.get(id));
    }

    @GetMapping(TARGET)
    @Operation(
            summary = "Show a target with its applied run, counts and error",
            description = "Its `asOf` tells how fresh it is.")
    TargetView getTarget(@PathVariable String entity, @PathVariable @Parameter(example = "mirror") String subscriber) {
        return targets.get(new SubscriptionId(entity, subscriber));
    }

    @DeleteMapping(TARGET)
    @Operation(
            summary = "Stop applying runs; the target's tables stay",
            description = "A later PUT goes on where it stopped.")
    Dropped deleteTarget(
            @PathVariable String entity,
            @PathVariable @Parameter(example = "mirror") String subscriber,
            @RequestParam(defaultValue = "false")
                    @Parameter(
                            description = "Also drops Tidemark's own work tables, from which a later PUT could go on")
                    boolean purge) {
        return targets.delete(new SubscriptionId(entity, subscriber), purge);
    }

    @PostMapping(TARGET + "/apply")
    @Operation(
            summary = "Apply the complete runs now, and wait for that",
            description = "It starts no run: post to `runs` first, or give the subscription a schedule.")
    @ApiResponse(responseCode = "200", description = "The target is CURRENT")
    @ApiResponse(responseCode = "202", description = "A run is still being read or applied, or is held")
    ResponseEntity<TargetView> applyRuns(
            @PathVariable String entity,
            @PathVariable @Parameter(example = "mirror") String subscriber,
            @RequestHeader(name = "Prefer", required = false) @Nullable String prefer) {
        TargetView target = targets.apply(new SubscriptionId(entity, subscriber), Prefer.waitOf(prefer));
        return ResponseEntity.status(target.status() == TargetView.Status.CURRENT ? HttpStatus.OK : HttpStatus.ACCEPTED)
                .body(target);
    }

    @GetMapping("/targets")
    @Operation(summary = "List the targets", description = "Each comes with its status and the last run that it took.")
    Page<TargetView> listTargets(
            @RequestAttribute(Caller.ATTRIBUTE) Caller caller,
            @RequestParam(required = false) @Parameter(description = StatusFilter.DESCRIPTION) @Nullable
                    List<TargetView.Status> status) {
        Set<TargetView.Status> wanted = StatusFilter.of(TargetView.Status.class, status);
        return Page.whole(targets.all().stream()
                .filter(target -> caller.sees(target.entity(), target.subscriber()) && wanted.contains(target.status()))
                .toList());
    }
}
