package dev.tidemark.api.security;

import static dev.tidemark.api.security.KeyedService.ADMIN;
import static dev.tidemark.api.security.KeyedService.CONSUMER;
import static dev.tidemark.api.security.KeyedService.ISSUER;
import static dev.tidemark.api.security.KeyedService.as;
import static dev.tidemark.api.security.KeyedService.newEntity;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Unique;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class LogIT {
    private static final String STALLING_QUERY = "SELECT n, repeat('x', 500) AS filler,"
            + " CASE WHEN n = 8000 THEN pg_advisory_xact_lock_shared(7)::text END AS gate"
            + " FROM generate_series(1, 9000) n ORDER BY n";

    @Test
    void changesAreLoggedWithWhoMadeThemAndAReadersRoutineIsNot() {
        String entity = newEntity("own");
        String subscription = "/subscriptions/" + entity + "/own";

        as(CONSUMER).put(subscription).expect(201);
        as(CONSUMER).post(subscription + "/delta").expect(200);
        as(CONSUMER).post(subscription + "/runs/1/ack").expect(200);
        as(CONSUMER).post(subscription + "/rewind", "{\"toRun\": 1}").expect(200);
        as(CONSUMER).put(subscription + "/pointer", "{\"pointer\": \"0\"}").expect(403);
        as(ADMIN).put(subscription + "/pointer", "{\"pointer\": \"0\"}").expect(200);
        as(ADMIN)
                .header("Sec-Fetch-Site", "cross-site")
                .post(subscription + "/reinit")
                .expect(403);
        as(ADMIN).delete(subscription + "?force=true").expect(200);

        await().untilAsserted(() -> assertThat(audit(entity))
                .map(event -> Stream.of("caller", "method", "path", "status")
                        .map(field -> event.path(field).asString())
                        .collect(Collectors.joining(" "))
                        .replace("/api/v1", "")
                        .replace(subscription, "S"))
                .containsExactlyInAnyOrder(
                        "ops PUT /entities/" + entity + " 201",
                        "etl PUT S 201",
                        "etl POST S/rewind 200",
                        "etl PUT S/pointer 403",
                        "ops PUT S/pointer 200",
                        "ops POST S/reinit 403",
                        "ops DELETE S?force=true 200"));
    }

    @Test
    void noSecretAndNoLineBreakReachesTheLog() {
        String name = Unique.name("absent");
        String token = ISSUER.sign(ISSUER.claims("ann\nsecond line", "ADMIN"));

        as("a-mistyped-secret").get("/entities/" + name + "?key=" + ADMIN).expect(401);
        as(token).delete("/entities/" + name);

        await().untilAsserted(() -> assertThat(audit(name))
                .map(event -> event.path("message").asString())
                .anyMatch(message -> message.contains("by an unknown caller"))
                .anyMatch(message -> message.contains("by ann?second line (ADMIN)")));
        assertThat(KeyedService.log()).doesNotContain("a-mistyped-secret", ADMIN, CONSUMER, token);
    }

    @Test
    void aRunsLinesCarryEntitySubscriberAndRun() {
        String entity = newEntity("own");

        as(CONSUMER).post("/subscriptions/" + entity + "/own/delta").expect(200);

        await().untilAsserted(() -> assertThat(KeyedService.logEvents())
                .filteredOn(event -> event.path("entity").asString().equals(entity))
                .map(event -> event.path("subscriber").asString() + "/"
                        + event.path("run").asString())
                .contains("own/1"));
    }

    /** The server passes such a request through the rules once more, on its way to the error page. */
    @Test
    void aDownloadThatBreaksOffIsNotLoggedAsARefusal() throws SQLException, IOException {
        String entity = Unique.name("own");
        String subscription = "/subscriptions/" + entity + "/own";
        as(ADMIN).put("/entities/" + entity, """
                {"connection": "shop", "key": ["n"], "delta": {"method": "NONE"}, "query": "%s"}
                """, STALLING_QUERY).expect(201);

        try (Connection gate = KeyedService.SOURCE.begin("SELECT pg_advisory_xact_lock(7)");
                InputStream rows = as(CONSUMER).stream("POST", subscription + "/delta?packageRows=500")
                        .body()) {
            assertThat(rows.readNBytes(7)).asString().isEqualTo("{\"_op\":");
            as(CONSUMER).post(subscription + "/runs/1/cancel").expect(200);
            assertThatIOException().isThrownBy(rows::readAllBytes);
            gate.rollback();
        }

        as(CONSUMER).delete(subscription + "?force=true").expect(200);
        assertThat(KeyedService.log()).doesNotContain("Access Denied");
    }

    private static List<JsonNode> audit(String name) {
        return KeyedService.logEvents().stream()
                .filter(event -> event.at("/log/logger").asString().equals("dev.tidemark.audit"))
                .filter(event -> event.path("path").asString().contains(name))
                .toList();
    }
}
