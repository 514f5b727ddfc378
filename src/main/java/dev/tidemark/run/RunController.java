package dev.tidemark.run;

import dev.tidemark.http.Page;
import dev.tidemark.http.Prefer;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.subscription.SubscriptionId;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/subscriptions/{entity}/{subscriber}/runs")
@Tag(name = "Runs", description = "Extractions, stored as packages until they are confirmed")
class RunController {
    private final RunStarter starter;
    private final Runs runs;
    private final Confirmations confirmations;
    private final Cancellations cancellations;

    RunController(RunStarter starter, Runs runs, Confirmations confirmations, Cancellations cancellations) {
        this.starter = starter;
        this.runs = runs;
        this.confirmations = confirmations;
        this.cancellations = cancellations;
    }

    @PostMapping
    @Operation(summary = "Start a run, or resume the failed one")
    @ApiResponse(responseCode = "201", description = "The run is complete")
    @ApiResponse(responseCode = "202", description = "The run is still going")
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON_VALUE,
                            examples = {
                                @ExampleObject(name = "What changed", value = "{}"),
                                @ExampleObject(name = "Some rows, moving no pointer", value = """
            {"type":"FULL","columns":["status"],"filters":[{"field":"status","op":"EQ","value":"NEW"}]}""")
                            }))
    ResponseEntity<RunView> startRun(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @RequestHeader(name = "Prefer", required = false) @Parameter(example = "wait=25") @Nullable String prefer,
            @RequestHeader(name = "Idempotency-Key", required = false) @Nullable String idempotencyKey,
            @RequestBody(required = false) @Nullable RunRequest request) {
        RunView started = starter.start(
                new SubscriptionId(entity, subscriber),
                Objects.requireNonNullElse(request, RunRequest.DELTA),
                idempotencyKey);
        RunView run = runs.awaitEnd(started, Prefer.waitOf(prefer)).requireNotFailed();
        return ResponseEntity.status(run.status().isLive() ? HttpStatus.ACCEPTED : HttpStatus.CREATED)
                .location(URI.create(run.path()))
                .body(run);
    }

    @GetMapping
    @Operation(summary = "List the runs, newest first")
    Page<RunView> listRuns(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @RequestParam(required = false) @Nullable Long after,
            @RequestParam(defaultValue = "100") int limit) {
        List<RunView> found = runs.newestFirst(
                new SubscriptionId(entity, subscriber),
                Objects.requireNonNullElse(after, Long.MAX_VALUE),
                Page.fetchSize(limit));
        return Page.of(found.stream(), limit, RunView::number);
    }

    @GetMapping("/{run}")
    @Operation(summary = "Show a run")
    RunView getRun(@PathVariable String entity, @PathVariable String subscriber, @PathVariable long run) {
        return runs.get(new SubscriptionId(entity, subscriber), run);
    }

    @GetMapping("/{run}/result")
    @Operation(summary = "For sensors: 404 while the run is going, 200 when complete, 409 when failed or cancelled")
    RunView getResult(@PathVariable String entity, @PathVariable String subscriber, @PathVariable long run) {
        RunView found = runs.get(new SubscriptionId(entity, subscriber), run);
        if (found.status().isLive()) {
            throw ProblemCode.NO_RESULT_YET.because("Run " + run + " is " + found.status() + ". Ask again shortly.");
        }
        return found.requireComplete();
    }

    @PostMapping("/{run}/ack")
    @Operation(summary = "Confirm that a run's rows are safe with you")
    RunView ackRun(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @PathVariable long run,
            @RequestParam(defaultValue = "false") @Parameter(description = "Confirm earlier runs too")
                    boolean through) {
        return confirmations.ack(new SubscriptionId(entity, subscriber), run, through);
    }

    @PostMapping("/{run}/cancel")
    @Operation(summary = "Cancel a live or failed run; the pointer stays")
    RunView cancelRun(@PathVariable String entity, @PathVariable String subscriber, @PathVariable long run) {
        return cancellations.cancel(new SubscriptionId(entity, subscriber), run);
    }
}
