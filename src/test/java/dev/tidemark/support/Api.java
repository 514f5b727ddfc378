package dev.tidemark.support;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * An immutable client of the service. Paths are relative to {@code /api/v1}; a whole URL or a path that starts with
 * {@code /api/v1}, as in Location and Link headers, works too. Arguments fill a body's {@code %s}.
 */
public final class Api {
    private static final String PREFIX = "/api/v1";

    static {
        // Java 17 keeps an idle connection longer than the server, and a POST fails if it meets the closing.
        System.setProperty("jdk.httpclient.keepalive.timeout", "30");
    }

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final String origin;
    private final String prefix;
    private final Map<String, String> headers;

    public Api(int port) {
        this("http://127.0.0.1:" + port, PREFIX, Map.of());
    }

    private Api(String origin, String prefix, Map<String, String> headers) {
        this.origin = origin;
        this.prefix = prefix;
        this.headers = headers;
    }

    /** Such as {@code http://127.0.0.1:8080}. */
    public String origin() {
        return origin;
    }

    /** A client for paths outside the API, such as {@code /actuator/health}. */
    public Api root() {
        return new Api(origin, "", headers);
    }

    public Api header(String name, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(name, value);
        return new Api(origin, prefix, more);
    }

    public Api bearer(String key) {
        return header("Authorization", "Bearer " + key);
    }

    public Response get(String path) {
        return send("GET", path, null);
    }

    public Response put(String path) {
        return send("PUT", path, null);
    }

    public Response put(String path, String json, Object... arguments) {
        return send("PUT", path, fill(json, arguments));
    }

    public Response post(String path) {
        return send("POST", path, null);
    }

    public Response post(String path, String json, Object... arguments) {
        return send("POST", path, fill(json, arguments));
    }

    public Response delete(String path) {
        return send("DELETE", path, null);
    }

    /** The items of a list, from all its pages. */
    public List<JsonNode> items(String path) {
        JsonNode page = get(path).expect(200).json();
        List<JsonNode> items = new ArrayList<>(page.path("items").values());
        if (page.hasNonNull("next")) {
            items.addAll(items(page.get("next").asString()));
        }
        return items;
    }

    /** Throws UncheckedIOException if the connection breaks. */
    public Response send(String method, String path, @Nullable String body) {
        return new Response(exchange(method, path, body, BodyHandlers.ofByteArray()));
    }

    /** Returns once the headers are there, for a test that reads slowly or hangs up. */
    public HttpResponse<InputStream> stream(String method, String path) {
        return exchange(method, path, null, BodyHandlers.ofInputStream());
    }

    public URI uri(String path) {
        if (path.startsWith("http://")) {
            return URI.create(path);
        }
        String absolute = path.startsWith("/") ? path : "/" + path;
        return URI.create(origin + (absolute.startsWith(PREFIX) ? "" : prefix) + absolute);
    }

    private <T> HttpResponse<T> exchange(String method, String path, @Nullable String body, BodyHandler<T> handler) {
        HttpRequest.Builder request = HttpRequest.newBuilder(uri(path))
                .timeout(Duration.ofMinutes(3))
                .method(method, body == null ? BodyPublishers.noBody() : BodyPublishers.ofString(body));
        if (body != null) {
            request.header("Content-Type", "application/json");
        }
        headers.forEach(request::setHeader);
        try {
            return HTTP.send(request.build(), handler);
        } catch (IOException e) {
            throw new UncheckedIOException(method + " " + path + ": " + e, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private static String fill(String json, Object... arguments) {
        return arguments.length == 0 ? json : json.formatted(arguments);
    }
}
