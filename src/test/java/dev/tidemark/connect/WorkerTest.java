package dev.tidemark.connect;

import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** The base of tests on a worker without exactly-once support. Each has a table, entity and topic of one name. */
abstract class WorkerTest extends ServiceTest {
    ConnectWorker worker;
    String name;
    String subscription;
    Topic topic;

    @BeforeAll
    void startWorker() {
        worker = new ConnectWorker(unique("group"), false).startInThisJvm();
    }

    @AfterAll
    void stopWorker() {
        worker.close();
    }

    @BeforeEach
    void chooseName() {
        name = unique("t");
        subscription = "/subscriptions/" + name + "/" + name;
        topic = Topic.committed(name);
    }

    @AfterEach
    void removeConnector() {
        worker.send("DELETE", "/connectors/" + name, null);
        topic.close();
    }

    void define(String columns) {
        db.execute("CREATE TABLE " + name + " (id int PRIMARY KEY, " + columns + ")");
        defineEntity(name);
    }

    void defineEntity(String table) {
        api.put("/entities/" + table, """
                {"connection":"%s","table":"%s","delta":{"method":"TRIGGER"}}""", connection, table).expect(201);
    }

    void defineWithRows(int rows) {
        define("n int, note text");
        db.execute("INSERT INTO " + name + " SELECT g, 0, 'a note' FROM generate_series(1, ?) g", rows);
    }

    Map<String, String> connector(Map<String, String> more) {
        Map<String, String> connector = new HashMap<>(
                Map.of("tidemark.url", api.origin(), "tidemark.entities", name, "poll.interval.ms", "200"));
        connector.putAll(more);
        return connector;
    }

    void start(String... namesAndValues) {
        Map<String, String> more = new HashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            more.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        worker.put(name, connector(more)).expect(201);
    }

    Response alter(String entity, long run, long pack, long record) {
        Map<String, Object> change = Map.of(
                "partition", Map.of("entity", entity, "subscriber", name),
                "offset", Map.of("run", run, "package", pack, "record", record));
        return worker.send("PATCH", "/connectors/" + name + "/offsets", Map.of("offsets", List.of(change)));
    }

    void reset() {
        worker.stop(name);
        worker.send("DELETE", "/connectors/" + name + "/offsets", null).expect(200);
        worker.resume(name);
    }

    void awaitConfirmed() {
        await().atMost(ConnectWorker.PATIENCE)
                .until(() -> api.get(subscription).text("/unconfirmedRuns").equals("0"));
    }

    static final class OneOffset implements OffsetStorageReader {
        @Nullable
        Map<String, Object> stored;

        @Override
        public <T> @Nullable Map<String, Object> offset(Map<String, T> partition) {
            return stored;
        }

        @Override
        public <T> Map<Map<String, T>, Map<String, Object>> offsets(Collection<Map<String, T>> partitions) {
            return Map.of();
        }
    }
}
