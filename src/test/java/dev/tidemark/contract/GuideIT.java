package dev.tidemark.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.AntPathMatcher;
import tools.jackson.databind.JsonNode;

/** Makes the calls that the groups of the OpenAPI document list, in their order, with the examples that they name. */
@Tag("slow")
class GuideIT extends ServiceTest {
    private static final Pattern CALL = Pattern.compile("`(GET|PUT|POST|DELETE) (/\\S+)`(?: with \\*([^*]+)\\*)?");

    private final Deque<String> made = new ArrayDeque<>();
    private JsonNode document;

    @AfterAll
    void removeWhatTheGuideMade() {
        made.stream().filter(path -> !path.endsWith("/pointer")).forEach(api::delete);
    }

    @Test
    void theExamplesWorkOneAfterAnotherOnTheDemo() throws IOException {
        db.execute(script("shop.sql"));
        String warehouse = connection(newDatabase().settings().asTarget());
        document = api.root().get("/v3/api-docs").expect(200).json();

        for (JsonNode group : document.path("tags")) {
            List<MatchResult> calls =
                    CALL.matcher(group.path("description").asString()).results().toList();
            assertThat(calls).as("the calls of %s", group.path("name")).isNotEmpty();
            for (MatchResult call : calls) {
                db.execute(script("shop-step.sql"));
                String path = call.group(2).replace("/connections/shop", "/connections/" + connection);
                String body = example(call);
                if (call.group(1).equals("PUT")) {
                    made.push(path);
                }
                Response answer = api.header("Prefer", "wait=120")
                        .send(
                                call.group(1),
                                path,
                                body == null
                                        ? null
                                        : body.replace(
                                                        "\"connection\":\"shop\"",
                                                        "\"connection\":\"" + connection + "\"")
                                                .replace(
                                                        "\"connection\":\"dwh\"",
                                                        "\"connection\":\"" + warehouse + "\""));
                assertThat(answer.status()).as("%s: %s", call.group(), answer).isIn(200, 201);
                assertThat(answer.body()).as(call.group()).isNotEmpty();
            }
        }
    }

    /** The body that Swagger UI sends: the named example, or else the one that it shows first. */
    private @Nullable String example(MatchResult call) {
        JsonNode content = document.path("paths")
                .propertyStream()
                .filter(route -> new AntPathMatcher().match(route.getKey(), "/api/v1" + call.group(2)))
                .findFirst()
                .orElseThrow()
                .getValue()
                .required(call.group(1).toLowerCase(Locale.ROOT))
                .at("/requestBody/content/application~1json");
        if (content.isMissingNode()) {
            return null;
        }
        if (call.group(3) != null) {
            return content.path("examples")
                    .required(call.group(3))
                    .required("value")
                    .toString();
        }
        return content.has("examples")
                ? content.path("examples").iterator().next().required("value").toString()
                : document.at(content.at("/schema/$ref").asString().substring(1))
                        .required("example")
                        .toString();
    }

    private static String script(String name) throws IOException {
        return new ClassPathResource("demo/" + name).getContentAsString(StandardCharsets.UTF_8);
    }
}
