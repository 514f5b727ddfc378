package dev.tidemark.sink.iceberg;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tidemark.source.ConnectionSettings;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** Iceberg's own request handlers as a REST catalog on the loopback address. It commits one table at a time. */
final class TestRestCatalog implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper()
            .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);

    static {
        RESTSerializers.registerAll(JSON);
    }

    /** How many of the next commits succeed, and are answered with a 500 all the same. */
    final AtomicInteger answersToLose = new AtomicInteger();

    /** Happens once, just before the next commit. */
    final AtomicReference<Runnable> beforeCommit = new AtomicReference<>(() -> {});

    /** The table whose commits fail if they set a tag. */
    final AtomicReference<String> refusesTagsOf = new AtomicReference<>("");

    final InMemoryCatalog catalog = new InMemoryCatalog();
    private final HttpServer server;

    TestRestCatalog() throws IOException {
        catalog.initialize("test", Map.of());
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/v1/", this::answer);
        server.start();
    }

    ConnectionSettings lakeIn(Path folder) {
        return new Binder(new MapConfigurationPropertySource(Map.of(
                        "lake.kind",
                        "ICEBERG",
                        "lake.target",
                        "true",
                        "lake.url",
                        "file://" + folder,
                        "lake.catalog-url",
                        "http://127.0.0.1:" + server.getAddress().getPort(),
                        "lake.catalog-properties.token",
                        "secret")))
                .bind("lake", ConnectionSettings.class)
                .get();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        int status = 200;
        Object body;
        try {
            body = handle(exchange, exchange.getRequestURI().getPath().split("/"));
        } catch (RuntimeException e) {
            status = Map.of(
                            NoSuchTableException.class,
                            404,
                            NoSuchNamespaceException.class,
                            404,
                            CommitFailedException.class,
                            409,
                            NotAuthorizedException.class,
                            401)
                    .getOrDefault(e.getClass(), 500);
            body = Map.of("error", Map.of("code", status, "type", e.getClass().getSimpleName(), "message", "refused"));
        }
        byte[] json = JSON.writeValueAsBytes(body);
        try (exchange) {
            exchange.sendResponseHeaders(status, json.length);
            exchange.getResponseBody().write(json);
        }
    }

    private Object handle(HttpExchange exchange, String[] path) throws IOException {
        if (!"Bearer secret".equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            throw new NotAuthorizedException("No token");
        }
        InputStream in = exchange.getRequestBody();
        if (path.length == 3) {
            return path[2].equals("config")
                    ? ConfigResponse.builder()
                            .withEndpoints(List.of(
                                    Endpoint.V1_CREATE_NAMESPACE,
                                    Endpoint.V1_LOAD_NAMESPACE,
                                    Endpoint.V1_CREATE_TABLE,
                                    Endpoint.V1_LOAD_TABLE,
                                    Endpoint.V1_UPDATE_TABLE))
                            .build()
                    : CatalogHandlers.createNamespace(catalog, JSON.readValue(in, CreateNamespaceRequest.class));
        }
        Namespace namespace = Namespace.of(path[3]);
        if (path.length < 6) {
            return path.length == 4
                    ? CatalogHandlers.loadNamespace(catalog, namespace)
                    : CatalogHandlers.createTable(catalog, namespace, JSON.readValue(in, CreateTableRequest.class));
        }
        TableIdentifier table = TableIdentifier.of(namespace, path[5]);
        if (exchange.getRequestMethod().equals("GET")) {
            return CatalogHandlers.loadTable(catalog, table, RESTCatalogProperties.SnapshotMode.ALL);
        }
        beforeCommit.getAndSet(() -> {}).run();
        UpdateTableRequest request = JSON.readValue(in, UpdateTableRequest.class);
        if (table.name().equals(refusesTagsOf.get())
                && request.updates().stream()
                        .anyMatch(update -> update instanceof MetadataUpdate.SetSnapshotRef ref
                                && ref.type().equals("tag"))) {
            throw new IllegalStateException();
        }
        Object committed = CatalogHandlers.updateTable(catalog, table, request);
        if (answersToLose.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
            throw new IllegalStateException();
        }
        return committed;
    }
}
