package dev.tidemark.api.delivery;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.Confirmations;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.format.RowFormat;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Rows")
class RecoveryController {
    private final Subscriptions subscriptions;
    private final Runs runs;
    private final Downloads downloads;

    RecoveryController(Subscriptions subscriptions, Runs runs, Downloads downloads) {
        this.subscriptions = subscriptions;
        this.runs = runs;
        this.downloads = downloads;
    }

    @GetMapping("/api/v1/subscriptions/{entity}/{subscriber}/recovery")
    @Operation(
            summary = "Read the oldest unconfirmed run again, or else the last one with rows, without the source",
            description = "It is for a reader that lost what it had read, and works while the source is down.")
    @ReturnsRows
    @ApiResponse(responseCode = "204", description = "No run is stored")
    void recover(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @RequestParam(required = false) @Parameter(description = "Resume behind run:package:record") @Nullable
                    String after,
            @RequestParam(defaultValue = "false") boolean offsets,
            @RequestParam(required = false) @Nullable RowFormat format,
            @RequestParam(required = false) @Parameter(hidden = true) @Nullable String columns,
            @RequestParam(required = false) @Parameter(hidden = true) @Nullable String filters,
            @RequestParam(required = false) @Parameter(hidden = true) @Nullable String packageRows,
            @RequestParam(required = false) @Parameter(hidden = true) @Nullable String packageBytes,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        if (Stream.of(columns, filters, packageRows, packageBytes).anyMatch(Objects::nonNull)) {
            throw ProblemCode.INVALID_REQUEST.because(
                    "Recovery replays stored packages exactly as they were, so columns,"
                            + " filters, packageRows and packageBytes cannot apply. For other rows, start a FULL run.");
        }
        SubscriptionId id = new SubscriptionId(entity, subscriber);
        Representation representation = Representation.of(request, format, offsets);
        Confirmations.requireSpill(subscriptions.get(id));
        RunView run = runs.oldestUnconfirmed(id).or(() -> runs.newestStored(id)).orElse(null);
        if (run == null) {
            response.setStatus(HttpStatus.NO_CONTENT.value());
            return;
        }
        downloads.send(run, Offset.parse(after, run.number()), new RowResponse(response, representation, true));
    }
}
