package dev.tidemark.api.rest;

import dev.tidemark.http.Caller;
import dev.tidemark.problem.Problem;
import dev.tidemark.sink.iceberg.PublishedTables;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The reading half of Iceberg's REST protocol. The prefix of its paths is the name of a lake's connection. */
@RestController
@RequestMapping("/iceberg/v1")
class IcebergCatalogController {
    private static final List<String> ENDPOINTS = Stream.of(
                    "", "/{namespace}", "/{namespace}/tables", "/{namespace}/tables/{table}")
            .map(path -> "GET /v1/{prefix}/namespaces" + path)
            .toList();

    private final PublishedTables tables;

    /** Clients tell by the type what is missing. */
    private static final class Missing extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final String type;

        Missing(String type, String message) {
            super(message);
            this.type = type;
        }
    }

    IcebergCatalogController(PublishedTables tables) {
        this.tables = tables;
    }

    @GetMapping("/config")
    Map<String, Object> config(@RequestParam(required = false) @Nullable String warehouse) {
        return Map.of(
                "defaults", Map.of(), "overrides", Map.of("prefix", tables.lake(warehouse)), "endpoints", ENDPOINTS);
    }

    @GetMapping("/{lake}/namespaces")
    Map<String, Object> listNamespaces(
            @RequestAttribute(Caller.ATTRIBUTE) Caller caller,
            @PathVariable String lake,
            @RequestParam(defaultValue = "") String parent) {
        if (parent.isEmpty()) {
            return Map.of(
                    "namespaces",
                    tables.names(lake, caller).keySet().stream().map(List::of).toList());
        }
        tablesIn(lake, parent, caller);
        return Map.of("namespaces", List.of());
    }

    @GetMapping("/{lake}/namespaces/{namespace}")
    Map<String, Object> loadNamespace(
            @RequestAttribute(Caller.ATTRIBUTE) Caller caller,
            @PathVariable String lake,
            @PathVariable String namespace) {
        tablesIn(lake, namespace, caller);
        return Map.of("namespace", List.of(namespace), "properties", Map.of());
    }

    @GetMapping("/{lake}/namespaces/{namespace}/tables")
    Map<String, Object> listTables(
            @RequestAttribute(Caller.ATTRIBUTE) Caller caller,
            @PathVariable String lake,
            @PathVariable String namespace) {
        return Map.of(
                "identifiers",
                tablesIn(lake, namespace, caller).stream()
                        .map(name -> Map.of("namespace", List.of(namespace), "name", name))
                        .toList());
    }

    @GetMapping("/{lake}/namespaces/{namespace}/tables/{table}")
    PublishedTables.PublishedTable loadTable(
            @RequestAttribute(Caller.ATTRIBUTE) Caller caller,
            @PathVariable String lake,
            @PathVariable String namespace,
            @PathVariable String table) {
        return tables.load(lake, namespace, table, caller)
                .or(() -> tables.load(lake, formDecoded(namespace), formDecoded(table), caller))
                .orElseThrow(() -> new Missing(
                        "NoSuchTableException",
                        "There is no table " + namespace + "." + table + " that this caller may read."));
    }

    @ExceptionHandler
    ResponseEntity<Object> missing(Missing missing) {
        return error(HttpStatus.NOT_FOUND.value(), missing.type, String.valueOf(missing.getMessage()));
    }

    @ExceptionHandler
    ResponseEntity<Object> failed(Problem problem) {
        return error(problem.code().status(), problem.code().name(), problem.detail());
    }

    private List<String> tablesIn(String lake, String namespace, Caller caller) {
        Map<String, List<String>> names = tables.names(lake, caller);
        return Optional.ofNullable(names.getOrDefault(namespace, names.get(formDecoded(namespace))))
                .orElseThrow(() -> new Missing(
                        "NoSuchNamespaceException",
                        "There is no namespace " + namespace + " that this caller may see."));
    }

    /** Iceberg's Java client spells a space in a path as a plus. */
    private static String formDecoded(String name) {
        return name.replace('+', ' ');
    }

    private static ResponseEntity<Object> error(int status, String type, String message) {
        return ResponseEntity.status(status)
                .body(Map.of("error", Map.of("message", message, "type", type, "code", status)));
    }
}
