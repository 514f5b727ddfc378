package dev.tidemark.api.rest;

import static io.swagger.v3.oas.annotations.media.Schema.RequiredMode.REQUIRED;

import dev.tidemark.http.Page;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.postgres.masterdata.ChangeRun;
import dev.tidemark.sink.postgres.masterdata.ChangeRuns;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/change-runs")
@Tag(name = "Master data")
class ChangeRunController {
    private final ChangeRuns changeRuns;

    @Schema(name = "ChangeRunRequest", example = "{\"characteristics\":[\"costcenter\"]}")
    record Request(
            @Schema(description = "The characteristics to activate, all of one connection", requiredMode = REQUIRED)
            @Nullable
            List<String> characteristics) {}

    ChangeRunController(ChangeRuns changeRuns) {
        this.changeRuns = changeRuns;
    }

    @PostMapping
    @Operation(
            summary = "Activate the modified versions of some characteristics, in one transaction",
            description = "Reports see all of the changes or none. A hierarchy with a cycle or a missing parent "
                    + "refuses the whole change run.")
    @ApiResponse(responseCode = "201", description = "They are active")
    ResponseEntity<ChangeRun> startChangeRun(@RequestBody Request request) {
        if (request.characteristics() == null || request.characteristics().isEmpty()) {
            throw ProblemCode.INVALID_REQUEST.because("Name one characteristic at least in 'characteristics'.");
        }
        ChangeRun run = changeRuns.activate(request.characteristics());
        return ResponseEntity.created(URI.create("/api/v1/change-runs/" + run.id()))
                .body(run);
    }

    @GetMapping
    @Operation(
            summary = "List the change runs, newest first",
            description = "The history is kept in the targets, so all of them must answer.")
    Page<ChangeRun> listChangeRuns(
            @RequestParam(required = false) @Nullable Long after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
        long before = Objects.requireNonNullElse(after, Long.MAX_VALUE);
        return Page.of(changeRuns.history(before, Page.fetchSize(limit)).stream(), limit, ChangeRun::id);
    }

    @GetMapping("/{changeRun}")
    @Operation(
            summary = "Show a change run",
            description = "It tells when it was activated, and how many keys it changed in each characteristic.")
    ChangeRun getChangeRun(@PathVariable long changeRun) {
        return changeRuns.get(changeRun);
    }
}
