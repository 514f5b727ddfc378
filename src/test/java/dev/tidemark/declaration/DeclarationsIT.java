package dev.tidemark.declaration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import dev.tidemark.support.TestDatabase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.ByteArrayResource;
import tools.jackson.databind.json.JsonMapper;

class DeclarationsIT extends ServiceTest {
    private static final String DECLARED = """
        tidemark:
          entities:
            declared.people: {connection: %1$s, table: people, mask: {ssn: NULL}, delta: {method: compare}}
          subscriptions:
            "[declared.people]":
              plain: {}
              some:
                package-rows: "10"
                filters: [{field: id, op: IN, value: [1, %2$d]}]
        """;

    @Autowired
    private JsonMapper apiMapper;

    @Autowired
    private DeclaredResources resources;

    @Autowired
    private DeclarationStore store;

    @BeforeAll
    void createTable() {
        db.execute(
                "CREATE TABLE people (id int PRIMARY KEY, ssn text); INSERT INTO people VALUES (1, 'x'), (2, 'y'), (3, 'z')");
    }

    @Test
    void declarationsAreAppliedChangedPausedAndResumed() throws IOException {
        String some = "/subscriptions/declared.people/some";
        CompletableFuture.allOf(Stream.of(
                                declaring(DECLARED.formatted(connection, 2)),
                                declaring(DECLARED.formatted(connection, 2)))
                        .map(instance -> CompletableFuture.runAsync(() -> instance.run(null)))
                        .toArray(CompletableFuture[]::new))
                .join();
        assertThat(api.post(some + "/delta?ack=auto").lines())
                .containsExactly("{\"_op\":\"U\",\"id\":1,\"ssn\":null}", "{\"_op\":\"U\",\"id\":2,\"ssn\":null}");
        api.get("/subscriptions/declared.people/plain").expect(200);

        declaring("tidemark: {}").run(null);
        assertThat(api.get(some).text("/status")).isEqualTo("PAUSED");

        declaring(DECLARED.formatted(connection, 3)).run(null);
        Response load = api.post(some + "/delta");
        assertThat(load.header("Tidemark-Replace")).isEqualTo("true");
        assertThat(load.rows()).map(row -> row.get("id").asInt()).containsExactly(1, 3);
    }

    @Test
    void aReplicationKeepsItsPatternsAndDottedNames() throws IOException {
        List<Declaration> read = new DeclarationReader(environment("""
        tidemark.replications.shop:
          connection: shop
          tables: sales.*, public.orders
          mask: {"*.email*": hash}
          newTables: hold
          overrides:
            public.orders: {key: [id], delta: {method: COMPARE, deleted-when: {field: gone, op: EQ, value: true}}}
          schedule: {every: 10}
        """), apiMapper).read();

        assertThat(Json.write(read.get(0).body()))
                .contains(
                        "\"tables\":[\"sales.*\",\"public.orders\"]",
                        "\"mask\":{\"*.email*\":\"HASH\"}",
                        "\"newTables\":\"HOLD\"",
                        "{\"public.orders\":{\"key\":[\"id\"]",
                        "\"deletedWhen\":[{\"field\":\"gone\",\"op\":\"EQ\",\"value\":true}]",
                        "\"every\":\"10\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        replications.a: {conection: x}                               | tidemark.replications.a.conection has the unknown field
        replications.a: {connection: x, method: FAST}                | tidemark.replications.a: The field 'method' must be one of
        subscriptions.a.b: {spill: perhaps}                          | tidemark.subscriptions.a.b.spill must be true or false
        entities.a: {connection: "${NOT_SET_ANYWHERE}"}              | tidemark.entities.a.connection names a variable
        entities.a: {connection: %s, table: nope, delta.method: NONE} | tidemark.entities.a:
        """)
    void aMistakeNamesItsPath(String declaration, String message) {
        assertThatThrownBy(() -> declaring("tidemark." + declaration.formatted(connection))
                        .run(null))
                .isInstanceOf(Problem.class)
                .hasMessageStartingWith(message);
    }

    @Test
    @Tag("slow")
    void aSourceThatIsDownDoesNotStopTheStart() throws IOException {
        TestDatabase down = newDatabase();
        Declarations instance = declaring("""
        tidemark.entities.late: {connection: %s, query: SELECT 1 AS id, delta: {method: NONE}}
        tidemark.subscriptions.late.reader: {}
        """.formatted(connection(down)));
        down.refuseConnections();

        instance.run(null);

        api.get("/entities/late").expect(404);
        down.allowConnections();
        await().untilAsserted(() -> api.get("/subscriptions/late/reader").expect(200));
        instance.destroy();
    }

    private Declarations declaring(String yaml) throws IOException {
        return new Declarations(environment(yaml), apiMapper, resources, store);
    }

    private static StandardEnvironment environment(String yaml) throws IOException {
        StandardEnvironment environment = new StandardEnvironment();
        new YamlPropertySourceLoader()
                .load("declared", new ByteArrayResource(yaml.getBytes(StandardCharsets.UTF_8)))
                .forEach(environment.getPropertySources()::addFirst);
        return environment;
    }
}
