package dev.tidemark.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.connect.Topic.Message;
import dev.tidemark.support.Api;
import dev.tidemark.support.ServiceProcess;
import dev.tidemark.support.TestDatabase;
import dev.tidemark.support.Unique;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive that the build leaves, against a service with keys, while everything is stopped in turn. */
class ExactlyOnceIT {
    private static final Path ARCHIVE = built("tidemark-connect-.*\\.zip");
    private static final String ADMIN_KEY = "the-key-of-the-administrator-in-this-test";
    private static final String CONSUMER_KEY = "the-key-of-the-connector-in-this-test";
    private static final String CONNECTOR = "once";
    private static final int ROWS = 2000;

    /** Each entity is named for what it is in the middle of, and gets this many records. */
    private static final Map<String, Integer> RECORDS =
            Map.of("initial", ROWS, "filtered", ROWS * 3 / 4, "delta", ROWS, "repeated", 2 * ROWS);

    @TempDir
    private Path scratch;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final Map<String, Topic> committed = new HashMap<>();
    private final Map<String, Topic> uncommitted = new HashMap<>();

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    @Test
    void theArchiveAndTheServiceCarryNothingOfEachOther() throws IOException {
        assertThat(entries(ARCHIVE))
                .filteredOn(name -> !name.endsWith("/"))
                .map(name -> name.replaceAll(".*/|-[0-9].*", ""))
                .containsExactlyInAnyOrder(
                        "tidemark",
                        "jackson-core",
                        "jackson-databind",
                        "jackson-annotations",
                        "cron-utils",
                        "zstd-jni");
        assertThat(entries(built("tidemark-[0-9.]+(-SNAPSHOT)?\\.jar")))
                .filteredOn(name -> !name.endsWith("/manual/kafka.md"))
                .noneMatch(name -> name.matches(".*(kafka|connect-api|cron-utils|tidemark/connect/).*"));
    }

    @Test
    @Tag("slow")
    void everyOffsetArrivesOnceThoughTaskWorkerAndServiceStopInMidRun() throws Exception {
        TestDatabase source = open(TestDatabase.create());
        ServiceProcess service = open(service(source).launch());
        String group = Unique.name("group");
        ConnectWorker first = open(new ConnectWorker(group, true)).startProcess(ARCHIVE, scratch);
        Api admin = service.awaitHealthy().api().bearer(ADMIN_KEY);
        RECORDS.keySet().forEach(entity -> define(source, admin, entity));
        Path turnstile = scratch.resolve("turnstile");
        Turnstile.holdIn(turnstile, 3);
        assertThat(first.put(CONNECTOR, connector(service, "a-wrong-key", turnstile))
                        .expect(400)
                        .body())
                .contains("UNAUTHENTICATED")
                .doesNotContain("a-wrong-key");
        first.put(CONNECTOR, connector(service, CONSUMER_KEY, turnstile)).expect(201);
        changeEveryRowOnceSubscribed(source, admin);

        awaitOpenTransactions(3);
        for (int task = 0; task < RECORDS.size(); task++) {
            first.send("POST", "/connectors/" + CONNECTOR + "/tasks/" + task + "/restart", null)
                    .expect(204);
        }
        Turnstile.holdIn(turnstile, 6);

        awaitOpenTransactions(6);
        first.close();
        Turnstile.holdIn(turnstile, 9);
        ConnectWorker second = open(new ConnectWorker(group, true)).startInThisJvm();

        awaitOpenTransactions(9);
        service.kill();
        Turnstile.holdIn(turnstile, 0);
        committed.values().forEach(topic -> assertThat(topic.awaitCount(900)).hasSizeLessThan(ROWS * 3 / 4));
        service.start();

        RECORDS.forEach((entity, count) -> {
            committed.get(entity).awaitCount(count);
            await().atMost(ConnectWorker.PATIENCE).until(() -> unconfirmedRuns(admin, entity) == 0);
            assertThat(committed.get(entity).all())
                    .map(message -> message.offset() + " " + message.header("op") + " " + message.id())
                    .hasSize(count)
                    .containsExactlyInAnyOrderElementsOf(storedRows(admin, entity));
            assertThat(uncommitted.get(entity).all())
                    .as("with the aborted transactions")
                    .hasSize(count + 2 * ((int) Turnstile.HELD_RECORD - 1));
        });
        assertThat(second.taskStates(CONNECTOR)).hasSize(RECORDS.size()).containsOnly("RUNNING");
    }

    private ServiceProcess service(TestDatabase source) {
        return ServiceProcess.on(open(TestDatabase.create()))
                .withConnection("source", source)
                .with("tidemark.security.keys.admin.secret", ADMIN_KEY)
                .with("tidemark.security.keys.admin.role", "ADMIN")
                .with("tidemark.security.keys.kafka.secret", CONSUMER_KEY)
                .with("tidemark.security.keys.kafka.role", "CONSUMER")
                .with("tidemark.security.keys.kafka.subscribers", CONNECTOR)
                .with("tidemark.security.keys.kafka.entities", String.join(",", RECORDS.keySet()))
                .with("tidemark.runs.heartbeat", "1s")
                .with("tidemark.runs.takeover-after", "4s");
    }

    private void define(TestDatabase source, Api admin, String entity) {
        source.execute(
                "CREATE TABLE %s (id int PRIMARY KEY, n int); INSERT INTO %1$s SELECT g, 0 FROM generate_series(1, %d) g"
                        .formatted(entity, ROWS));
        admin.put("/entities/" + entity, """
                {"connection":"source","table":"%s","delta":{"method":"TRIGGER"}}""", entity).expect(201);
        admin.put(subscription(entity), "{\"packageRows\":100}").expect(201);
        committed.put(entity, open(Topic.committed("once." + entity)));
        uncommitted.put(entity, open(Topic.uncommitted("once." + entity)));
    }

    private static Map<String, String> connector(ServiceProcess service, String key, Path turnstile) {
        Map<String, String> connector = new HashMap<>(Turnstile.at(turnstile));
        connector.put("tidemark.url", service.api().origin());
        connector.put("tidemark.api.key", key);
        connector.put("tidemark.entities", String.join(",", RECORDS.keySet()));
        connector.put("tidemark.backoff.max.ms", "500");
        connector.put("tasks.max", "8");
        connector.put("topic.prefix", "once.");
        connector.put("exactly.once.support", "required");
        connector.put("transaction.boundary", "poll");
        connector.put("poll.interval.ms", "3600000");
        connector.put("entity.filtered.init.mode", "FILTERED");
        connector.put("entity.filtered.init.filters", "{\"field\":\"id\",\"op\":\"GT\",\"value\":" + ROWS / 4 + "}");
        connector.put("entity.delta.init.mode", "WITHOUT_DATA");
        connector.put("entity.delta.poll.interval.ms", "500");
        connector.put("entity.repeated.init.mode", "FULL_EACH_RUN");
        return connector;
    }

    private static void changeEveryRowOnceSubscribed(TestDatabase source, Api admin) {
        await().atMost(ConnectWorker.PATIENCE)
                .until(() -> admin.get(subscription("delta") + "/runs/1/result").status() == 200);
        source.execute("BEGIN; UPDATE delta SET n = 1; DELETE FROM delta WHERE id % 10 = 0; COMMIT");
    }

    /** Until every task has written half of this package, and committed none of it. */
    private void awaitOpenTransactions(int pack) {
        RECORDS.keySet().forEach(entity -> {
            uncommitted.get(entity).awaitUntil(messages -> inPackage(messages, pack) == Turnstile.HELD_RECORD - 1);
            assertThat(inPackage(committed.get(entity).all(), pack)).isZero();
        });
    }

    private static long inPackage(List<Message> messages, int pack) {
        return messages.stream()
                .filter(message -> message.offset().contains(":" + pack + ":"))
                .count();
    }

    private static long unconfirmedRuns(Api admin, String entity) {
        return admin.get(subscription(entity)).json().get("unconfirmedRuns").asLong();
    }

    private static List<String> storedRows(Api admin, String entity) {
        return admin.items(subscription(entity) + "/runs").stream()
                .filter(run -> run.path("rows").asLong(0) > 0)
                .map(run -> subscription(entity) + "/runs/" + run.get("number") + "/rows?offsets=true")
                .flatMap(rows -> admin.get(rows).rows().stream())
                .map(row -> "%s:%s:%s %s %s"
                        .formatted(
                                row.get("_run"),
                                row.get("_package"),
                                row.get("_record"),
                                row.get("_op").asString(),
                                row.get("id")))
                .toList();
    }

    private static String subscription(String entity) {
        return "/subscriptions/" + entity + "/" + CONNECTOR;
    }

    private <T extends AutoCloseable> T open(T resource) {
        opened.push(resource);
        return resource;
    }

    private static List<String> entries(Path zip) throws IOException {
        try (ZipFile file = new ZipFile(zip.toFile())) {
            return file.stream().map(ZipEntry::getName).toList();
        }
    }

    private static Path built(String name) {
        try (Stream<Path> files = Files.list(Path.of("target"))) {
            return files.filter(file -> file.getFileName().toString().matches(name))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError("Run ./mvnw package first: there is no " + name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
