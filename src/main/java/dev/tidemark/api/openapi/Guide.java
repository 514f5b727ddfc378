package dev.tidemark.api.openapi;

import io.swagger.v3.oas.annotations.OpenAPIDefinition;
import io.swagger.v3.oas.annotations.servers.Server;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.tags.Tag;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.core.io.ClassPathResource;
import org.springframework.stereotype.Component;

/** Takes the document's introduction, and its groups with their order of calls, from {@code openapi/guide.md}. */
@Component
@OpenAPIDefinition(servers = @Server(url = "/"))
class Guide implements OpenApiCustomizer {
    private final List<String> sections;

    Guide() throws IOException {
        sections = List.of(new ClassPathResource("openapi/guide.md")
                .getContentAsString(StandardCharsets.UTF_8)
                .split("(?m)^# "));
    }

    @Override
    public void customise(OpenAPI api) {
        api.setInfo(new Info()
                .title("Tidemark")
                .version("v1")
                .description(sections.get(0).strip()));
        api.setTags(sections.stream()
                .skip(1)
                .map(section -> section.split("\\R", 2))
                .map(parts -> new Tag().name(parts[0]).description(parts[1].strip()))
                .collect(Collectors.toCollection(ArrayList::new)));
    }
}
