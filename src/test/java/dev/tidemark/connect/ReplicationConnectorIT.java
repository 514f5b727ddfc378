package dev.tidemark.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.ServiceTest;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ReplicationConnectorIT extends ServiceTest {
    @Test
    void everyRowArrivesOnceThoughTheTaskFailsInMidRunAndALoadDeletesTheKeysThatWent() {
        String name = unique("r");
        String path = "/replications/" + name;
        db.execute("""
                CREATE SCHEMA $; CREATE TABLE $.a (id int PRIMARY KEY); CREATE TABLE $."B" (id int PRIMARY KEY, note text);
                INSERT INTO $.a VALUES (1), (2), (3); INSERT INTO $."B" VALUES (1, ''), (2, repeat('x', 9000))""".replace("$", name));
        String definition = """
                {"connection": "%s", "tables": ["%s.*"], "method": "TRIGGER", "deletesOnReplace": %s}""";
        api.put(path, definition, connection, name, false).expect(201);
        Map<String, String> connector = new HashMap<>(Map.of(
                "tidemark.url",
                api.origin(),
                "replication",
                name,
                "poll.interval.ms",
                "3600000",
                "exactly.once.support",
                "required",
                "max.record.bytes",
                "5000"));
        try (ConnectWorker worker = new ConnectWorker(unique("group"), true).startInThisJvm();
                Topic a = Topic.committed(name + ".a");
                Topic b = Topic.committed(name + ".B")) {
            assertThat(worker.put(name, connector).expect(400).body()).contains("deletesOnReplace");
            api.put(path, definition, connection, name, true).expect(200);

            worker.put(name, connector).expect(201);
            assertThat(worker.awaitFailure(name)).contains("the limit is 5000");
            assertThat(api.get(path).text("/unconfirmedRuns")).isEqualTo("1");
            worker.stop(name);
            connector.remove("max.record.bytes");
            worker.put(name, connector).expect(200);
            worker.resume(name);
            b.awaitCount(2);
            a.awaitCount(3);
            await().atMost(ConnectWorker.PATIENCE)
                    .until(() -> api.get(path).text("/unconfirmedRuns").equals("0"));
            assertThat(a.all()).map(Topic.Message::id).containsExactlyInAnyOrder(1L, 2L, 3L);
            assertThat(b.all()).map(Topic.Message::id).containsExactlyInAnyOrder(1L, 2L);

            worker.stop(name);
            db.execute("DELETE FROM " + name + ".a WHERE id = 2");
            worker.send("DELETE", "/connectors/" + name + "/offsets", null).expect(200);
            worker.resume(name);
            assertThat(a.awaitCount(6))
                    .hasSize(6)
                    .filteredOn(message -> message.value() == null)
                    .map(message -> message.id() + " " + message.header("replace"))
                    .containsExactly("2 true");
        } finally {
            api.delete(path).expect(200);
        }
    }
}
