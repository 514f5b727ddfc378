package dev.tidemark.api.rest;

import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.definition.entity.Definition;
import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.entity.EntityInspection;
import dev.tidemark.definition.entity.EntityRows;
import dev.tidemark.http.Caller;
import dev.tidemark.http.Dropped;
import dev.tidemark.http.Page;
import dev.tidemark.source.Privilege;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.nio.charset.StandardCharsets;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/entities")
@Tag(name = "Entities")
class EntityController {
    enum Action {
        INSTALL,
        REMOVE
    }

    private final EntityRows rows;
    private final Entities entities;
    private final EntityInspection inspection;

    EntityController(EntityRows rows, Entities entities, EntityInspection inspection) {
        this.rows = rows;
        this.entities = entities;
        this.inspection = inspection;
    }

    @PutMapping("/{entity}")
    @Operation(
            summary = "Define an entity, checked against its source",
            description = "The answer has the columns, the key and warnings. While it has subscriptions, only the "
                    + "safety intervals, `guard`, `reconcile`, `mask` and `decimals` can change.")
    @ApiResponse(responseCode = "200", description = "It existed")
    @ApiResponse(responseCode = "201", description = "It is new")
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON_VALUE,
                            examples = {
                                @ExampleObject(name = "Triggers", value = """
            {"connection":"shop","table":"public.orders","delta":{"method":"TRIGGER"}}"""),
                                @ExampleObject(
                                        name = "A timestamp pointer",
                                        description = "For the entity recent-orders",
                                        value = """
            {"connection":"shop","table":"public.orders","delta":{"method":"TIMESTAMP","field":"updated_at"}}"""),
                                @ExampleObject(name = "Compare a query", value = """
            {"connection":"shop","query":"SELECT id, status FROM orders","key":["id"],"delta":{"method":"COMPARE"}}"""),
                                @ExampleObject(
                                        name = "Cost centres",
                                        description = "For the entity cost_centers",
                                        value = """
    {"connection":"shop","table":"cost_centers","delta":{"method":"TRIGGER"}}"""),
                                @ExampleObject(
                                        name = "Their texts",
                                        description = "For the entity cost_center_texts",
                                        value = """
    {"connection":"shop","table":"cost_center_texts","delta":{"method":"TRIGGER"}}"""),
                                @ExampleObject(
                                        name = "Their hierarchy",
                                        description = "For the entity cost_center_hierarchy",
                                        value = """
    {"connection":"shop","table":"cost_center_hierarchy","delta":{"method":"TRIGGER"}}""")
                            }))
    ResponseEntity<DefinedEntity> defineEntity(@PathVariable String entity, @RequestBody Definition definition) {
        Entities.Defined defined = entities.define(entity, definition);
        return ResponseEntity.status(defined.created() ? HttpStatus.CREATED : HttpStatus.OK)
                .body(defined.entity());
    }

    @GetMapping
    @Operation(
            summary = "List the entities",
            description = "They come in the order of their names. The tables of replications are not listed.")
    Page<DefinedEntity> listEntities(
            @RequestAttribute(Caller.ATTRIBUTE) Caller caller,
            @RequestParam(defaultValue = "") String after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
        return Page.of(
                entities.following(Page.nameCursor(after)).filter(entity -> caller.sees(entity.name())),
                limit,
                DefinedEntity::name);
    }

    @GetMapping("/{entity}")
    @Operation(
            summary = "Show an entity with its columns, key and warnings",
            description = "The columns are those of the last PUT; the same PUT again refreshes them.")
    DefinedEntity getEntity(@PathVariable String entity) {
        return entities.get(entity);
    }

    @DeleteMapping("/{entity}")
    @Operation(
            summary = "Delete an entity that has no subscription",
            description = "The source's table stays as it is.")
    Dropped deleteEntity(@PathVariable String entity) {
        return Dropped.of(entities.delete(entity));
    }

    @GetMapping("/{entity}/preview")
    @Operation(
            summary = "Show a few rows, and store nothing",
            description = "It gives up to 1,000 rows or a megabyte, with the entity's masks applied.")
    Page<Object> previewEntity(
            @PathVariable String entity,
            @RequestParam(defaultValue = "10") @Parameter(description = "The most rows to show") int limit) {
        return Page.whole(rows.preview(entity, limit));
    }

    @GetMapping("/{entity}/authorization")
    @Operation(
            summary = "List the privileges that the delta method needs, with their GRANTs",
            description = "Each item says whether the connection's role holds the privilege.")
    Page<Privilege> getAuthorization(@PathVariable String entity) {
        return Page.whole(inspection.authorization(entity));
    }

    @GetMapping("/{entity}/capture-script")
    @Operation(
            summary = "Give the DDL for a DBA to install or remove the capture",
            description = "Use it where Tidemark's role may not install the capture itself.")
    ResponseEntity<String> getCaptureScript(
            @PathVariable String entity, @RequestParam(defaultValue = "INSTALL") Action action) {
        return ResponseEntity.ok()
                .contentType(new MediaType(MediaType.TEXT_PLAIN, StandardCharsets.UTF_8))
                .body(inspection.script(entity, action == Action.REMOVE));
    }
}
