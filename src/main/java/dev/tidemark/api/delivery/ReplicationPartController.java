package dev.tidemark.api.delivery;

import dev.tidemark.engine.run.RunView;
import dev.tidemark.format.RowFormat;
import dev.tidemark.http.Page;
import dev.tidemark.replication.ReplicationRuns;
import dev.tidemark.store.spill.PackageInfo;
import io.swagger.v3.oas.annotations.Operation;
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

@RestController
@RequestMapping("/api/v1/replications/{replication}/runs/{run}/parts/{part}")
@Tag(name = "Replications")
class ReplicationPartController {
    private final ReplicationRuns runs;
    private final Downloads downloads;

    ReplicationPartController(ReplicationRuns runs, Downloads downloads) {
        this.runs = runs;
        this.downloads = downloads;
    }

    @GetMapping
    @Operation(
            summary = "Show one table's part of a complete run",
            description = "It has the schema of the part's rows.")
    RunView getReplicationPart(@PathVariable String replication, @PathVariable long run, @PathVariable long part) {
        return runs.part(replication, run, part);
    }

    @GetMapping("/packages")
    @Operation(
            summary = "List the packages of one table in a complete run",
            description = "Each can be read by itself.")
    Page<PackageInfo> listReplicationPackages(
            @PathVariable String replication,
            @PathVariable long run,
            @PathVariable long part,
            @RequestParam(defaultValue = "0") int after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
        RunView stored = runs.part(replication, run, part);
        return Page.of(downloads.packagesOf(stored, after, Page.fetchSize(limit)).stream(), limit, PackageInfo::number);
    }

    @GetMapping("/packages/{package}")
    @Operation(
            summary = "Read one package of one table in a complete run",
            description = "Packages count from 1 in each part.")
    @ReturnsRows
    void readReplicationPackage(
            @PathVariable String replication,
            @PathVariable long run,
            @PathVariable long part,
            @PathVariable("package") int number,
            @RequestParam(required = false) @Nullable RowFormat format,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        RunView stored = runs.part(replication, run, part);
        downloads.sendOne(
                stored,
                downloads.packageOf(stored, number).number(),
                new RowResponse(response, Representation.of(request, format, false), true));
    }
}
