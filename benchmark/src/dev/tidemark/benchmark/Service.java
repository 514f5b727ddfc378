package dev.tidemark.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The packaged service in its own JVM, and a client of it. Paths are under {@code /api/v1}. */
final class Service implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String origin;
    private final Process process;
    private boolean frozen;

    Service(Launch launch, Path folder, List<String> settings) throws Exception {
        int port = Lab.freePort();
        origin = "http://127.0.0.1:" + port;
        List<String> arguments = new ArrayList<>(settings);
        arguments.add("--server.port=" + port);
        process = Command.serve(
                launch.command(folder, arguments),
                folder.resolve("log"),
                () -> send("GET", origin + "/actuator/health/readiness", null));
    }

    String origin() {
        return origin;
    }

    /** The service's JVM, which under Maven is a child. */
    ProcessHandle process() {
        return process.children().findAny().orElse(process.toHandle());
    }

    /** Stops the JVM until {@link #thaw}, so that a backlog can build up. */
    void freeze() throws Exception {
        signal("STOP");
        frozen = true;
    }

    void thaw() throws Exception {
        signal("CONT");
        frozen = false;
    }

    private void signal(String name) throws Exception {
        Command.run("sh", "-c", "kill -" + name + " " + process().pid());
    }

    JsonNode get(String path) throws Exception {
        return JSON.readTree(send("GET", api(path), null));
    }

    JsonNode put(String path, String json) throws Exception {
        return JSON.readTree(send("PUT", api(path), json));
    }

    JsonNode post(String path, String json) throws Exception {
        return JSON.readTree(send("POST", api(path), json));
    }

    /** Defines an entity on a table of the connection "shop". */
    void entity(String name, String table, String delta) throws Exception {
        put("/entities/" + name, "{\"connection\":\"shop\",\"table\":\"%s\",\"delta\":%s}".formatted(table, delta));
    }

    /** Subscribes to later changes only, takes the first position, and gives the subscription's path. */
    String follow(String entity, String subscriber) throws Exception {
        String subscription = "/subscriptions/" + entity + "/" + subscriber;
        put(subscription, "{\"initMode\":\"WITHOUT_DATA\"}");
        delta(subscription + "/delta?ack=auto", 0);
        return subscription;
    }

    /** Extracts one run, which must have that many rows, and has it applied to the target. */
    void apply(String subscription, long rows) throws Exception {
        JsonNode run = post(subscription + "/runs", "{}");
        JsonNode target = post(subscription + "/target/apply", "{}");
        if (run.path("rows").asLong() != rows || !target.path("appliedRun").equals(run.path("number"))) {
            throw new IllegalStateException("Expected " + rows + " applied rows: " + run + " " + target);
        }
    }

    /** Each round is the initial load of a new subscriber. */
    Contender load(String name, String entity, long rows, String... curlOptions) {
        String prefix = "/subscriptions/" + entity + "/load-" + UUID.randomUUID() + "-";
        return Contender.of(name, rows, round -> delta(prefix + round + "/delta", rows, curlOptions))
                .in(process());
    }

    /** To follow a single load in the race, which warms the service. */
    Contender loadsAtOnce(int readers, String entity, long rows) {
        Contender together = Contender.of(readers + " subscriptions at once", readers * rows, round -> {
            ExecutorService threads = Executors.newFixedThreadPool(readers);
            try {
                Callable<?> load = () -> load("", entity, rows).work().run(round);
                for (Future<?> done : threads.invokeAll(Collections.nCopies(readers, load::call))) {
                    done.get();
                }
            } finally {
                threads.shutdownNow();
            }
        });
        return together.in(process()).alreadyWarm();
    }

    /** Downloads a delta, and checks that its run is complete and has that many rows. */
    void delta(String path, long rows, String... curlOptions) throws Exception {
        String number = download("POST", path, curlOptions);
        JsonNode run = get(path.substring(0, path.lastIndexOf("/delta")) + "/runs/" + number);
        if (!run.path("status").asText().equals("COMPLETE") || run.path("rows").asLong() != rows) {
            throw new IllegalStateException("Expected " + rows + " rows: " + run);
        }
    }

    /** Reads a whole response with curl, which fails on a broken one, and discards it. Gives the run's number. */
    String download(String method, String path, String... curlOptions) throws Exception {
        List<String> words = new ArrayList<>(List.of("curl", "--disable", "--noproxy", "*", "-fsS", "-X", method));
        words.addAll(List.of("-o", "/dev/null", "-D", "-"));
        words.addAll(List.of(curlOptions));
        words.add(api(path));
        String headers = Command.run(Command.of(words));
        Matcher run = Pattern.compile("(?im)^Tidemark-Run: (\\d+)").matcher(headers);
        if (!run.find()) {
            throw new IllegalStateException("No run in the answer: " + headers);
        }
        return run.group(1);
    }

    String api(String path) {
        return origin + "/api/v1" + path;
    }

    /** Gives the body, and fails unless the status is a success. */
    String send(String method, String url, String json) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url));
        if (json == null) {
            request.method(method, HttpRequest.BodyPublishers.noBody());
        } else {
            request.method(method, HttpRequest.BodyPublishers.ofString(json))
                    .header("Content-Type", "application/json")
                    .header("Prefer", "wait=600");
        }
        HttpResponse<String> response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() >= 300) {
            throw new IllegalStateException(method + " " + url + ": " + response.statusCode() + " " + response.body());
        }
        return response.body();
    }

    @Override
    public void close() throws Exception {
        if (frozen) {
            thaw();
        }
        ProcessHandle jvm = process();
        Command.stop(process);
        jvm.destroyForcibly();
    }
}
