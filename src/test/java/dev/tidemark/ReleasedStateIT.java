package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.source.odp.SampleGateway;
import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceProcess;
import dev.tidemark.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Goes on with what a release stored, as {@code .ci/sample-release} has kept it. Flyway's checksums are in the sample,
 * so an edit of a released migration fails here too.
 */
class ReleasedStateIT {
    private static final List<String> ENTITIES = List.of("trigger", "compare", "numeric", "timestamp");

    static List<Path> samples() throws IOException {
        try (Stream<Path> folders = Files.list(Path.of("src/test/resources/released"))) {
            return folders.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("samples")
    void opensWholeAndGoesOn(Path sample) throws IOException, SQLException {
        try (SampleGateway sap = SampleGateway.afterTheSample();
                TestDatabase state = restore(
                        Files.readString(sample.resolve("state.sql")).replace("http://sap.invalid", sap.url()));
                TestDatabase shop = restore(Files.readString(sample.resolve("shop.sql")));
                ServiceProcess service = sap.connect(ServiceProcess.on(state))
                        .withConnection("shop", shop)
                        .with("tidemark.connections.shop.target", true)
                        .with("tidemark.spill.keys.sample", Base64.getEncoder().encodeToString(new byte[32]))
                        .with("tidemark.spill.active-key", "sample")
                        .start()) {
            Api api = service.api();
            for (String entity : ENTITIES) {
                assertThat(api.get(reader(entity) + "/recovery").expect(200).body())
                        .isEqualTo(Files.readString(sample.resolve(entity + ".ndjson")));
                api.post(reader(entity) + "/runs/1/ack").expect(200);
            }

            shop.execute("""
                    DELETE FROM orders WHERE id = 1;
                    UPDATE orders SET note = 'new', changed = '2020-07-01' WHERE id = 2;
                    INSERT INTO orders VALUES (6, 'new', NULL, 0, '2020-07-01'), (100, 'filtered', NULL, 0, '2020-07-01')
                    """);

            assertCapturesGoOn(api);
            assertTargetsGoOn(api, shop);
            assertStopsHealWhereThatIsSafe(api, shop);
            assertAFailedRunResumes(api, shop);
            assertSapGoesOn(api);
        }
    }

    private static void assertCapturesGoOn(Api api) {
        assertThat(changes(api.post(reader("compare") + "/delta"))).containsExactlyInAnyOrder("D1", "U2", "U6");
        assertThat(changes(api.post(reader("numeric") + "/delta"))).containsExactly("U6");
        assertThat(changes(api.post(reader("timestamp") + "/delta"))).containsExactly("U2", "U6", "D1");
        // A snapshot means nothing on another server, but the triggers and the log that the release made must serve.
        assertThat(changes(api.post(reader("trigger") + "/delta"))).containsExactly("U2", "U3", "U4", "U5", "U6");
    }

    private static void assertTargetsGoOn(Api api, TestDatabase shop) {
        for (String subscriber : List.of("mirror", "stage", "master")) {
            api.post("/subscriptions/compare/" + subscriber + "/runs").expect(201);
            api.post("/subscriptions/compare/" + subscriber + "/target/apply").expect(200);
        }
        assertThat(shop.strings("SELECT id || note FROM mirror.orders ORDER BY id"))
                .isEqualTo(shop.strings("SELECT id || note FROM orders WHERE id < 100 ORDER BY id"));
        assertThat(shop.strings("SELECT ibmsnap_operation || id FROM stage.orders ORDER BY id"))
                .containsExactly("D1", "U2", "I3", "I4", "I5", "I6");
        assertThat(api.items("/characteristics/order/records?id=2&version=MOST_RECENT"))
                .extracting(record -> record.path("note").asString())
                .containsExactly("new");
    }

    private static void assertStopsHealWhereThatIsSafe(Api api, TestDatabase shop) {
        String stopped = "/subscriptions/stopped/";
        for (String subscriber : List.of("bare", "append")) {
            api.post(stopped + subscriber + "/runs").expect(409, "NEEDS_REINIT");
        }
        Response load = api.post(stopped + "reader/delta");
        assertThat(changes(load)).containsExactly("U2", "U3");
        assertThat(load.header("Tidemark-Replace")).isEqualTo("true");
        assertThat(api.get(stopped + "reader/runs/" + load.run()).text("/healed"))
                .containsIgnoringCase("trigger");

        api.post(stopped + "overwrite/delta").expect(409, "CONFLICT");
        api.post(stopped + "overwrite/runs").expect(201);
        api.post(stopped + "overwrite/target/apply").expect(200);
        assertThat(shop.strings("SELECT id FROM mirror.overwrite ORDER BY id")).containsExactly("2", "3");
        assertThat(shop.strings("SELECT id FROM mirror.append ORDER BY id")).containsExactly("1", "2", "3");
    }

    private static void assertAFailedRunResumes(Api api, TestDatabase shop) {
        assertThat(api.get(reader("failed") + "/runs/1").text("/error/detail")).contains("notes");
        shop.execute("ALTER TABLE hidden RENAME TO notes");

        Response resumed = api.post(reader("failed") + "/delta");

        assertThat(resumed.run()).isOne();
        assertThat(changes(resumed)).containsExactlyInAnyOrder("U1", "U2", "U3");
    }

    /** The queue is still this subscription's, so it gives a delta, and no other subscription gets it. */
    private static void assertSapGoesOn(Api api) {
        assertThat(api.post(reader("sap") + "/delta").rows())
                .map(row -> row.path("_op").asString() + row.path("ID").asString())
                .containsExactly("D00001");
        assertThat(api.put("/subscriptions/sap/other").expect(409, "CONFLICT").detail())
                .contains("sap/reader");
    }

    private static String reader(String entity) {
        return "/subscriptions/" + entity + "/reader";
    }

    private static List<String> changes(Response delta) {
        return delta.expect(200).rows().stream()
                .map(row -> row.path("_op").asString() + row.path("id").asInt())
                .toList();
    }

    private static TestDatabase restore(String dump) throws SQLException {
        TestDatabase database = TestDatabase.create();
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(dump);
        }
        return database;
    }
}
