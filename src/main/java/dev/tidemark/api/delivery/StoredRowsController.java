package dev.tidemark.api.delivery;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.format.RowFormat;
import dev.tidemark.http.Page;
import dev.tidemark.store.spill.PackageInfo;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.ServletWebRequest;

@RestController
@RequestMapping("/api/v1/subscriptions/{entity}/{subscriber}/runs/{run}")
@Tag(name = "Rows")
class StoredRowsController {
    private final Runs runs;
    private final Downloads downloads;

    StoredRowsController(Runs runs, Downloads downloads) {
        this.runs = runs;
        this.downloads = downloads;
    }

    @GetMapping("/rows")
    @Operation(
            summary = "Read all rows of a complete run",
            description = "It can be repeated until the retention removes the run.")
    @ReturnsRows
    void readRows(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @PathVariable long run,
            @RequestParam(required = false) @Parameter(description = "Resume behind package:record") @Nullable
                    String after,
            @RequestParam(defaultValue = "false") boolean offsets,
            @RequestParam(required = false) @Nullable RowFormat format,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        Offset offset = Offset.parse(after, run);
        RunView stored = runs.get(new SubscriptionId(entity, subscriber), run).requireStored();
        downloads.send(stored, offset, new RowResponse(response, Representation.of(request, format, offsets), true));
    }

    @GetMapping("/packages")
    @Operation(
            summary = "List the packages of a complete run",
            description = "Each comes with its size and checksum, so that packages can be read side by side.")
    Page<PackageInfo> listPackages(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @PathVariable long run,
            @RequestParam(defaultValue = "0") int after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
        RunView stored = runs.get(new SubscriptionId(entity, subscriber), run);
        return Page.of(downloads.packagesOf(stored, after, Page.fetchSize(limit)).stream(), limit, PackageInfo::number);
    }

    @GetMapping("/packages/{package}")
    @Operation(summary = "Read one package of a complete run", description = "The answer has an ETag.")
    @ReturnsRows
    void readPackage(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @PathVariable long run,
            @PathVariable("package") int number,
            @RequestParam(defaultValue = "false") boolean offsets,
            @RequestParam(required = false) @Nullable RowFormat format,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        Representation representation = Representation.of(request, format, offsets);
        RunView stored = runs.get(new SubscriptionId(entity, subscriber), run);
        String etag = "\"" + downloads.packageOf(stored, number).checksum() + "-" + representation.tag() + "\"";
        if (!new ServletWebRequest(request, response).checkNotModified(etag)) {
            downloads.sendOne(stored, number, new RowResponse(response, representation, true));
        }
    }
}
