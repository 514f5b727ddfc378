package dev.tidemark.connect.client;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** HTTP to the service. Every failure is a {@link ServiceException}. */
public final class ServiceClient {
    public static final String VERSION =
            Objects.requireNonNullElse(ServiceClient.class.getPackage().getImplementationVersion(), "unpackaged");

    /** The service limits the size of a row, so no value needs a limit of its own here. */
    public static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNumberLength(Integer.MAX_VALUE)
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();

    /** All tasks share one client, since Java 17 cannot close an HttpClient. */
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build();

    /** Most lists are read for their first few items. */
    private static final String FIRST_PAGE = "limit=5";

    private static final String LATER_PAGES = "limit=500";

    private final String url;
    private final Optional<String> apiKey;
    private final Duration timeout;

    public ServiceClient(String url, Optional<String> apiKey, Duration timeout) {
        this.url = url;
        this.apiKey = apiKey;
        this.timeout = timeout;
    }

    public JsonNode call(String method, String path, @Nullable JsonNode body) {
        JsonNode answer = read(open(method, path, body, "identity"));
        if (!answer.isObject()) {
            throw notTidemark("with no JSON");
        }
        return answer;
    }

    Optional<JsonNode> find(String path) {
        try {
            return Optional.of(call("GET", path, null));
        } catch (ServiceException e) {
            if (e.code().equals("NOT_FOUND")) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Fetches a page when its first item is needed. */
    Stream<JsonNode> list(String path) {
        return Stream.iterate(call("GET", path + "?" + FIRST_PAGE, null), JsonNode::isObject, page -> next(path, page))
                .flatMap(page -> page.path("items").valueStream());
    }

    private JsonNode next(String path, JsonNode page) {
        if (!page.hasNonNull("next")) {
            return MissingNode.getInstance();
        }
        // Behind a proxy the link may name another host, which must not get the key.
        String query = URI.create(page.get("next").asString()).getRawQuery();
        return call("GET", path + "?" + query.replaceFirst("\\blimit=[0-9]+", LATER_PAGES), null);
    }

    /** Opens a download that the caller must close. The service sends its stored frames as they are. */
    Download openRows(String method, String path) {
        return open(method, path, null, "zstd");
    }

    private Download open(String method, String path, @Nullable JsonNode body, String coding) {
        Download answer = send(method, path, body, coding);
        int status = answer.status();
        if (status / 100 == 2) {
            return answer;
        }
        JsonNode problem = read(answer);
        if (problem.path("code").isString() && problem.has("retryable")) {
            throw ServiceException.of(problem);
        }
        if (status >= 500 || status == 408 || status == 429) {
            throw ServiceException.unreachable(url + " answered " + status + ".");
        }
        throw notTidemark(String.valueOf(status));
    }

    private Download send(String method, String path, @Nullable JsonNode body, String coding) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + "/api/v1" + path))
                .timeout(timeout)
                .header("User-Agent", "tidemark-connect/" + VERSION)
                .header("Accept-Encoding", coding)
                // A task's entities share a thread, so no call waits long for a run.
                .header("Prefer", "wait=1");
        apiKey.ifPresent(key -> request.header("Authorization", "Bearer " + key));
        if (body == null) {
            request.method(method, BodyPublishers.noBody());
        } else {
            request.header("Content-Type", "application/json").method(method, BodyPublishers.ofString(body.toString()));
        }
        try {
            return Download.of(HTTP.send(request.build(), BodyHandlers.ofPublisher()), timeout);
        } catch (IOException e) {
            throw ServiceException.unreachable(url + " does not answer", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ServiceException.unreachable("The call was interrupted.");
        }
    }

    private JsonNode read(Download answer) {
        try (answer) {
            return JSON.readTree(answer);
        } catch (JacksonIOException e) {
            throw ServiceException.unreachable("The answer of " + url + " broke", e.getCause());
        } catch (JacksonException noJson) {
            return MissingNode.getInstance();
        }
    }

    private ServiceException notTidemark(String how) {
        return ServiceException.foreign(url + " answered " + how + ", and not as Tidemark does.");
    }
}
