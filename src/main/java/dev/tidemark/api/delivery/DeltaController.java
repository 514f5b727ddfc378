package dev.tidemark.api.delivery;

import dev.tidemark.capture.RunType;
import dev.tidemark.definition.subscription.SettingsRequest;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.format.RowFormat;
import dev.tidemark.input.Durations;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Rows")
class DeltaController {
    enum Ack {
        MANUAL,
        AUTO
    }

    private final DeltaReads reads;

    DeltaController(DeltaReads reads) {
        this.reads = reads;
    }

    @PostMapping("/api/v1/subscriptions/{entity}/{subscriber}/delta")
    @Operation(
            summary = "Read what changed: every row the first time, and the same run again until you confirm it",
            description = "If `Tidemark-Replace` is true, drop what you have. Upsert each row whose `_op` is U, and"
                    + " delete each key whose `_op` is D. Then confirm the run that `Tidemark-Run` names.")
    @ReturnsRows
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            description = "Registers an unknown subscriber; for a known one it must agree",
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON_VALUE,
                            examples = @ExampleObject(name = "Everything", value = "{}")))
    void readDelta(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @RequestParam(defaultValue = "MANUAL") @Parameter(description = "AUTO confirms once the last byte is sent")
                    Ack ack,
            @RequestParam(required = false) @Parameter(description = "Resume behind run:package:record") @Nullable
                    String after,
            @RequestParam(defaultValue = "0s") @Parameter(description = "How long to wait for a first change")
                    String wait,
            @RequestParam(defaultValue = "900s")
                    @Parameter(description = "How long the run may stay PREPARING; 0 waits for ever")
                    String prepareTimeout,
            @RequestParam(required = false)
                    @Parameter(description = "For a new run: the most rows in a package")
                    @Nullable
                    Integer packageRows,
            @RequestParam(required = false)
                    @Parameter(description = "For a new run: the most bytes in a package")
                    @Nullable
                    Long packageBytes,
            @RequestParam(required = false)
                    @Parameter(description = "Stands in for the clock or the largest value")
                    @Nullable
                    String until,
            @RequestParam(defaultValue = "false") boolean offsets,
            @RequestParam(required = false) @Nullable RowFormat format,
            @RequestBody(required = false) @Nullable SettingsRequest settings,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        DeltaReads.Ask ask = new DeltaReads.Ask(
                new SubscriptionId(entity, subscriber),
                settings,
                new RunRequest(RunType.DELTA, until, packageRows, packageBytes, null, null),
                after == null ? null : Offset.parseWithRun(after),
                ack == Ack.AUTO,
                Durations.parse(wait),
                Durations.parse(prepareTimeout));
        reads.read(ask, Representation.of(request, format, offsets), response);
    }
}
