package dev.tidemark.api.rest;

import dev.tidemark.http.Page;
import dev.tidemark.source.Discovery;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/connections")
@Tag(name = "Connections")
class ConnectionController {
    private final Discovery discovery;

    ConnectionController(Discovery discovery) {
        this.discovery = discovery;
    }

    @GetMapping
    @Operation(
            summary = "List the connections and whether they answer",
            description = "Connections are settings of the service, so no URL or password crosses the API.")
    Page<Discovery.ConnectionView> listConnections() {
        return Page.whole(discovery.connections());
    }

    @GetMapping("/{connection}/tables")
    @Operation(
            summary = "List a connection's tables and views, with their keys and usable delta fields",
            description = "Use it to choose an entity's `table`, `key` and `delta`.")
    Page<Discovery.TableView> listTables(
            @PathVariable String connection,
            @RequestParam(defaultValue = "") String after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
        return Page.of(discovery.tables(connection, after, Page.fetchSize(limit)), limit, Discovery.TableView::name);
    }
}
