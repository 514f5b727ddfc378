package dev.tidemark.api.delivery;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.admission.RunStarter;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.http.Prefer;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Runs")
class StartController {
    private final RunStarter starter;
    private final Runs runs;
    private final Slots slots;

    StartController(RunStarter starter, Runs runs, Slots slots) {
        this.starter = starter;
        this.runs = runs;
        this.slots = slots;
    }

    @PostMapping("/api/v1/subscriptions/{entity}/{subscriber}/runs")
    @Operation(
            summary = "Start a run, or resume the failed one",
            description = "It stores the rows and does not send them: read them from the run's `rows`, and then "
                    + "confirm it.")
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
            @RequestHeader(name = "Prefer", required = false) @Nullable String prefer,
            @RequestHeader(name = "Idempotency-Key", required = false) @Nullable String idempotencyKey,
            @RequestBody(required = false) @Nullable RunRequest request) {
        RunView started = starter.start(
                new SubscriptionId(entity, subscriber),
                Objects.requireNonNullElse(request, RunRequest.DELTA),
                idempotencyKey);
        RunView run = awaitEnd(started, Prefer.waitOf(prefer)).requireNotFailed();
        return ResponseEntity.status(run.status().isLive() ? HttpStatus.ACCEPTED : HttpStatus.CREATED)
                .location(URI.create(run.path()))
                .body(run);
    }

    /** Waiting is only a preference, so an instance that holds enough calls already answers at once. */
    private RunView awaitEnd(RunView started, Duration patience) {
        try (Slots.Slot slot = slots.waitingIfFree()) {
            return slot == null ? started : runs.awaitEnd(started, patience);
        }
    }
}
