package dev.tidemark.api.rest;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.Cancellations;
import dev.tidemark.engine.run.Confirmations;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.http.Page;
import dev.tidemark.http.StatusFilter;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/subscriptions/{entity}/{subscriber}/runs")
@Tag(name = "Runs")
class RunController {
    private final Runs runs;
    private final Confirmations confirmations;
    private final Cancellations cancellations;

    RunController(Runs runs, Confirmations confirmations, Cancellations cancellations) {
        this.runs = runs;
        this.confirmations = confirmations;
        this.cancellations = cancellations;
    }

    @GetMapping
    @Operation(
            summary = "List the runs, newest first",
            description = "Of several empty runs in a row, only the newest is listed.")
    Page<RunView> listRuns(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @RequestParam(required = false) @Parameter(description = StatusFilter.DESCRIPTION) @Nullable
                    List<RunStatus> status,
            @RequestParam(required = false) @Nullable Long after,
            @RequestParam(defaultValue = "100") int limit) {
        List<RunView> found = runs.newestFirst(
                new SubscriptionId(entity, subscriber),
                Objects.requireNonNullElse(after, Long.MAX_VALUE),
                StatusFilter.of(RunStatus.class, status),
                Page.fetchSize(limit));
        return Page.of(found.stream(), limit, RunView::number);
    }

    @GetMapping("/{run}")
    @Operation(
            summary = "Show a run",
            description = "It has the status, the counts, the shape of the rows and any error.")
    RunView getRun(@PathVariable String entity, @PathVariable String subscriber, @PathVariable long run) {
        return runs.get(new SubscriptionId(entity, subscriber), run);
    }

    @GetMapping("/{run}/result")
    @Operation(
            summary = "For sensors: 404 while the run is going, 200 when complete, 409 when failed or cancelled",
            description = "Poll it after a start that answered 202.")
    RunView getResult(@PathVariable String entity, @PathVariable String subscriber, @PathVariable long run) {
        RunView found = runs.get(new SubscriptionId(entity, subscriber), run);
        if (found.status().isLive()) {
            throw ProblemCode.NO_RESULT_YET.because("Run " + run + " is " + found.status() + ". Ask again shortly.");
        }
        return found.requireComplete();
    }

    @PostMapping("/{run}/ack")
    @Operation(
            summary = "Confirm that a run's rows are safe with you",
            description = "Until then, `delta` gives the same run again. Runs are confirmed in order, and the call "
                    + "can be repeated.")
    RunView ackRun(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @PathVariable long run,
            @RequestParam(defaultValue = "false") @Parameter(description = "Confirm earlier runs too")
                    boolean through) {
        return confirmations.ackAsReader(new SubscriptionId(entity, subscriber), run, through);
    }

    @PostMapping("/{run}/cancel")
    @Operation(
            summary = "Cancel a live or failed run; the pointer stays",
            description = "What the run has stored is deleted, and the next run reads those changes again.")
    RunView cancelRun(@PathVariable String entity, @PathVariable String subscriber, @PathVariable long run) {
        return cancellations.cancel(new SubscriptionId(entity, subscriber), run);
    }
}
