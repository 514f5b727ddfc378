package dev.tidemark.api.delivery;

import dev.tidemark.engine.run.RunView;
import dev.tidemark.format.RowFormat;
import dev.tidemark.http.Page;
import dev.tidemark.http.Prefer;
import dev.tidemark.replication.ReplicationRunView;
import dev.tidemark.replication.ReplicationRuns;
import dev.tidemark.replication.state.Replication;
import dev.tidemark.replication.state.ReplicationRun;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/replications/{replication}")
@Tag(name = "Replications")
class ReplicationRunController {
    private final ReplicationRuns runs;
    private final Downloads downloads;
    private final Slots slots;

    ReplicationRunController(ReplicationRuns runs, Downloads downloads, Slots slots) {
        this.runs = runs;
        this.downloads = downloads;
        this.slots = slots;
    }

    @PostMapping("/runs")
    @Operation(summary = "Run all tables now", description = "If a run is going, this one comes right behind it.")
    @ApiResponse(
            responseCode = "201",
            description = "The run is complete, and its rows are in the target if there is one")
    @ApiResponse(responseCode = "202", description = "The run is still going")
    ResponseEntity<ReplicationRunView> startReplicationRun(
            @PathVariable String replication,
            @RequestHeader(name = "Prefer", required = false) @Nullable String prefer,
            @RequestHeader(name = "Idempotency-Key", required = false) @Nullable String idempotencyKey) {
        ReplicationRunView view = waiting(prefer, patience -> runs.start(replication, idempotencyKey, patience));
        return ResponseEntity.status(view.run().status().isLive() ? HttpStatus.ACCEPTED : HttpStatus.CREATED)
                .location(URI.create(view.run().path()))
                .body(view);
    }

    @PostMapping("/verify")
    @Operation(
            summary = "Run, and compare the target with the source as of that run's instant",
            description =
                    "It needs a TABLE target in the mode OVERWRITE. Writes in the source cause no false " + "alarm.")
    @ApiResponse(responseCode = "200", description = "The comparison has ended")
    @ApiResponse(responseCode = "202", description = "It is still going, and the run will have its result")
    ResponseEntity<ReplicationRuns.VerificationView> verifyReplication(
            @PathVariable String replication,
            @RequestParam(defaultValue = "false") @Parameter(description = "Mend the tables that differ")
                    boolean repair,
            @RequestHeader(name = "Prefer", required = false) @Nullable String prefer) {
        ReplicationRuns.VerificationView view = waiting(prefer, patience -> runs.verify(replication, repair, patience));
        return ResponseEntity.status(view.equal() == null ? HttpStatus.ACCEPTED : HttpStatus.OK)
                .location(URI.create(Replication.path(replication) + "/runs/" + view.run()))
                .body(view);
    }

    @GetMapping("/runs")
    @Operation(summary = "List the runs, newest first", description = "Show a single run to get its tables.")
    Page<ReplicationRun> listReplicationRuns(
            @PathVariable String replication,
            @RequestParam(required = false) @Nullable Long after,
            @RequestParam(defaultValue = "100") int limit) {
        return Page.of(
                runs
                        .newestFirst(
                                replication, Objects.requireNonNullElse(after, Long.MAX_VALUE), Page.fetchSize(limit))
                        .stream(),
                limit,
                ReplicationRun::number);
    }

    @GetMapping("/runs/{run}")
    @Operation(
            summary = "Show a run with its tables and the addresses of their rows",
            description = "Read each table's `href`, apply them in their order in one transaction, and then confirm"
                    + " the run.")
    ReplicationRunView getReplicationRun(@PathVariable String replication, @PathVariable long run) {
        return runs.get(replication, run);
    }

    @PostMapping("/runs/{run}/ack")
    @Operation(
            summary = "Confirm that the rows of all its tables are safe with you",
            description = "It is for a replication without a target; a target confirms its runs itself.")
    ReplicationRunView ackReplicationRun(
            @PathVariable String replication,
            @PathVariable long run,
            @RequestParam(defaultValue = "false") @Parameter(description = "Confirm earlier runs too")
                    boolean through) {
        return runs.ack(replication, run, through);
    }

    @GetMapping("/runs/{run}/parts/{part}/rows")
    @Operation(
            summary = "Read the rows of one table in a complete run",
            description = "Take the whole address from the `href` of the run's table.")
    @ReturnsRows
    void readReplicationRows(
            @PathVariable String replication,
            @PathVariable long run,
            @PathVariable long part,
            @RequestParam(required = false) @Parameter(description = "Resume behind package:record") @Nullable
                    String after,
            @RequestParam(defaultValue = "false") boolean offsets,
            @RequestParam(required = false) @Nullable RowFormat format,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        RunView stored = runs.part(replication, run, part);
        downloads.send(
                stored,
                Offset.parse(after, stored.number()),
                new RowResponse(response, Representation.of(request, format, offsets), true));
    }

    /** Waiting is only a preference, so an instance that holds enough calls already answers at once. */
    private <T> T waiting(@Nullable String prefer, Function<Duration, T> call) {
        try (Slots.Slot slot = slots.waitingIfFree()) {
            return call.apply(slot == null ? Duration.ZERO : Prefer.waitOf(prefer));
        }
    }
}
