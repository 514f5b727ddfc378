package dev.tidemark.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.ServiceTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * Clients are generated from the OpenAPI document, so it may gain routes and fields but never lose one. To add what is
 * new to the baseline: {@code ./mvnw verify -Dit.test=OpenApiIT -Dopenapi.update}.
 */
class OpenApiIT extends ServiceTest {
    private static final Path BASELINE = Path.of("src/test/resources/dev/tidemark/contract/openapi-baseline.txt");

    private JsonNode document;

    @BeforeAll
    void fetchDocument() {
        document = api.root().get("/v3/api-docs").expect(200).json();
    }

    @Test
    void noRouteAndNoFieldIsLost() throws IOException {
        ApiSurface surface = ApiSurface.of(document);
        if (System.getProperty("openapi.update") != null) {
            Files.writeString(BASELINE, surface.print());
        }

        assertThat(surface.lostSince(ApiSurface.parse(Files.readString(BASELINE))))
                .as("in the baseline, but no longer in the OpenAPI document")
                .isEmpty();
    }

    @Test
    void aLostRouteOrFieldIsNoticed() {
        JsonNode damaged = document.deepCopy();
        damaged.withObject("/paths").remove("/api/v1/subscriptions/{entity}/{subscriber}/delta");
        damaged.at("/components/schemas")
                .forEach(schema -> schema.withObject("/properties").remove("repeatPointer"));

        assertThat(ApiSurface.of(damaged).lostSince(ApiSurface.of(document)))
                .contains(
                        "POST /api/v1/subscriptions/{}/{}/delta",
                        "GET /api/v1/subscriptions/{}/{}: out repeatPointer string");
        assertThat(ApiSurface.of(document).lostSince(ApiSurface.of(damaged))).isEmpty();
    }

    @Test
    void everyOperationHasASummaryAndADeclaredTag() {
        Set<String> tags = Set.copyOf(document.path("tags").findValuesAsString("name"));
        List<String> lacking = new ArrayList<>();

        ApiSurface.forEachOperation(document, (route, operation) -> {
            if (operation.path("summary").asString().isBlank()) {
                lacking.add(route + " has no summary");
            }
            if (!tags.contains(operation.at("/tags/0").asString())) {
                lacking.add(route + " has no @Tag with a description");
            }
        });

        assertThat(lacking).isEmpty();
    }

    @Test
    void everyOperationParameterAndFieldSaysWhatItMeans() {
        Map<String, JsonNode> parts = new TreeMap<>();
        ApiSurface.forEachOperation(document, (route, operation) -> {
            parts.put(route, operation);
            operation
                    .path("parameters")
                    .forEach(parameter ->
                            parts.put(route + " " + parameter.path("name").asString(), parameter));
        });
        document.at("/components/schemas")
                .forEachEntry((name, schema) -> schema.findValues("properties")
                        .forEach(fields ->
                                fields.forEachEntry((field, property) -> parts.put(name + "." + field, property))));

        assertThat(parts).containsKeys("Run.replace", "GET /api/v1/entities limit");
        parts.values().removeIf(part -> !part.path("description").asString().isBlank());
        assertThat(parts.keySet()).as("without a description").isEmpty();
    }

    @Test
    void aFieldIsRequiredUnlessItCanBeLeftOut() {
        assertThat(required("ReplicationDefinition")).containsExactly("connection");
        assertThat(required("StagingAreaDefinition")).containsExactlyInAnyOrder("connection", "schema");
        assertThat(required("SettingsRequest")).isEmpty();
        assertThat(required("TargetDefinition")).containsExactly("kind");
        assertThat(required("Run")).contains("number", "status", "replace").doesNotContain("error", "id");
        assertThat(required("Entity")).contains("name", "connection").doesNotContain("table");
    }

    @Test
    void everyOperationDeclaresItsSuccessAndItsProblems() {
        ApiSurface.forEachOperation(document, (route, operation) -> {
            assertThat(operation.path("responses").propertyNames())
                    .as(route)
                    .anyMatch(status -> status.startsWith("2"));
            assertThat(operation
                            .at("/responses/default/content/application~1problem+json/schema/$ref")
                            .asString())
                    .as(route)
                    .isEqualTo("#/components/schemas/Problem");
        });
        assertThat(api.get("/entities/" + unique("absent")).expect(404).json().propertyNames())
                .containsAll(required("Problem"))
                .isSubsetOf(
                        document.at("/components/schemas/Problem/properties").propertyNames());
    }

    @Test
    void swaggerUiStartsWithTheEntitiesAndTakesRowsForText() {
        assertThat(document.at("/tags/0/name").asString()).isEqualTo("Entities");
        assertThat(api.root()
                        .get("/swagger-ui/swagger-initializer.js")
                        .expect(200)
                        .body())
                .contains("wrapComponents", "/v3/api-docs/swagger-config");
    }

    @Test
    void swaggerUiCanAuthorize() {
        assertThat(document.at("/components/securitySchemes/bearer/scheme").asString())
                .isEqualTo("bearer");
        assertThat(document.at("/security/0").has("bearer")).isTrue();
    }

    private List<String> required(String schema) {
        return document.at("/components/schemas")
                .required(schema)
                .path("required")
                .valueStream()
                .map(JsonNode::asString)
                .toList();
    }
}
