package dev.tidemark.connect;

import static org.awaitility.Awaitility.await;

import dev.tidemark.connect.client.ServiceClient;
import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceProcess;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.kafka.connect.cli.ConnectDistributed;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.runtime.Connect;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A distributed Connect worker, and a client of its REST API. Workers of one group share connectors and offsets. */
final class ConnectWorker implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Api rest;
    private final Map<String, String> settings = new HashMap<>();
    private Runnable ending = () -> {};

    ConnectWorker(String group, boolean exactlyOnce) {
        settings.put("bootstrap.servers", TestBroker.address());
        // Only now, since a broker that starts takes many ports.
        int port = ServiceProcess.freePort();
        rest = new Api(port).root();
        settings.put("group.id", group);
        settings.put("listeners", "http://127.0.0.1:" + port);
        settings.put("plugin.discovery", "service_load");
        settings.put("exactly.once.source.support", exactlyOnce ? "enabled" : "disabled");
        settings.put("key.converter", JsonConverter.class.getName());
        settings.put("value.converter", JsonConverter.class.getName());
        for (String store : List.of("config", "offset", "status")) {
            settings.put(store + ".storage.topic", group + "-" + store);
            settings.put(store + ".storage.replication.factor", "1");
        }
        settings.put("offset.storage.partitions", "1");
        settings.put("status.storage.partitions", "1");
        settings.put("offset.flush.interval.ms", "200");
        settings.put("task.shutdown.graceful.timeout.ms", "1000");
        settings.put("session.timeout.ms", "5000");
        settings.put("heartbeat.interval.ms", "500");
        settings.put("scheduled.rebalance.max.delay.ms", "0");
    }

    ConnectWorker startInThisJvm() {
        Connect<?> connect = new ConnectDistributed().startConnect(settings);
        ending = connect::stop;
        return awaitReady();
    }

    /** In a JVM of 512 MB that knows the connector only from the archive. Closing it is {@code kill -9}. */
    ConnectWorker startProcess(Path archive, Path scratch) throws IOException, URISyntaxException {
        Path plugins = scratch.resolve("plugins");
        unpack(archive, plugins);
        Properties properties = new Properties();
        properties.putAll(settings);
        properties.put("plugin.path", plugins.toString());
        Path file = scratch.resolve("worker.properties");
        try (OutputStream out = Files.newOutputStream(file)) {
            properties.store(out, null);
        }
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx512m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        classPathWithoutThePlugin(scratch.resolve("classes")),
                        ConnectDistributed.class.getName(),
                        file.toString())
                .redirectErrorStream(true)
                .redirectOutput(scratch.resolve("worker.log").toFile())
                .start();
        ending = () -> process.destroyForcibly().onExit().join();
        return awaitReady();
    }

    private static void unpack(Path archive, Path folder) throws IOException {
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            for (ZipEntry entry :
                    zip.stream().filter(file -> !file.isDirectory()).toList()) {
                Path target = folder.resolve(entry.getName());
                Files.createDirectories(target.getParent());
                Files.copy(zip.getInputStream(entry), target);
            }
        }
    }

    /** Only libraries, less Spring and those that the archive must bring itself; and the turnstile. */
    private static String classPathWithoutThePlugin(Path classes) throws IOException, URISyntaxException {
        Path turnstile = classes.resolve(Turnstile.class.getName().replace('.', '/') + ".class");
        Files.createDirectories(turnstile.getParent());
        Files.copy(Path.of(Turnstile.class.getResource("Turnstile.class").toURI()), turnstile);
        Files.writeString(classes.resolve("logback.xml"), """
                <configuration>
                  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
                    <encoder><pattern>%d %level %logger %msg%n</pattern></encoder>
                  </appender>
                  <root level="WARN"><appender-ref ref="out"/></root>
                </configuration>
                """);
        Pattern left = Pattern.compile("springframework|tools.jackson|cron-utils|tidemark-[^/\\\\]*\\.jar");
        return Stream.concat(
                        Stream.of(classes.toString()),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                .filter(entry -> entry.endsWith(".jar")
                                        && !left.matcher(entry).find()))
                .collect(Collectors.joining(File.pathSeparator));
    }

    private ConnectWorker awaitReady() {
        await().atMost(PATIENCE)
                .ignoreExceptions()
                .until(() -> rest.get("/health").status() == 200);
        return this;
    }

    Api rest() {
        return rest;
    }

    /** Sends a request again while the group rebalances. */
    Response send(String method, String path, @Nullable Object body) {
        String json = body == null ? null : ServiceClient.JSON.writeValueAsString(body);
        return await().atMost(PATIENCE).until(() -> rest.send(method, path, json), answer -> answer.status() != 409);
    }

    Response put(String connector, Map<String, String> configuration) {
        Map<String, String> whole = new HashMap<>(configuration);
        whole.put("connector.class", TidemarkSourceConnector.class.getName());
        return send("PUT", "/connectors/" + connector + "/config", whole);
    }

    void stop(String connector) {
        send("PUT", "/connectors/" + connector + "/stop", null).expect(204);
        await().atMost(PATIENCE).until(() -> status(connector), status -> {
            return status.at("/connector/state").asString("").equals("STOPPED")
                    && status.path("tasks").isEmpty();
        });
    }

    void resume(String connector) {
        send("PUT", "/connectors/" + connector + "/resume", null).expect(202);
    }

    List<String> taskStates(String connector) {
        return status(connector).path("tasks").findValuesAsString("state");
    }

    /** The stack trace of the connector's first task, once that has failed. */
    String awaitFailure(String connector) {
        await().atMost(PATIENCE).until(() -> taskStates(connector).contains("FAILED"));
        return status(connector).at("/tasks/0/trace").asString();
    }

    JsonNode status(String connector) {
        return rest.get("/connectors/" + connector + "/status").json();
    }

    @Override
    public void close() {
        ending.run();
        ending = () -> {};
    }
}
