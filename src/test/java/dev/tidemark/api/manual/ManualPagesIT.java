package dev.tidemark.api.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.ServiceTest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ManualPagesIT extends ServiceTest {
    private static final Pattern LINK = Pattern.compile("(?:href|src)=\"(?!/|https?:)([^\"]+)\"");

    @Test
    void everyLinkFromTheFirstPageOnLeadsToItsFileAndHeading() {
        Map<String, String> files = new HashMap<>();
        Deque<String> links = new ArrayDeque<>(List.of("README.md"));
        while (!links.isEmpty()) {
            String[] link = links.pop().split("#");
            String body = files.computeIfAbsent(link[0], name -> fetch(name, links));
            if (link.length > 1) {
                assertThat(body.contains("id=\"" + link[1] + "\""))
                        .as("%s#%s", link[0], link[1])
                        .isTrue();
            }
        }

        assertThat(files.keySet()).contains("tutorial.md", "recipes/apply.sql");
        assertThat(files.get("README.md")).contains("<title>The Tidemark manual · Tidemark</title>", "<table>");
    }

    @Test
    void aMissingPageNamesTheFirst() {
        assertThat(api.root().get("/manual/absent.md").expect(404).body()).contains("/manual/README.md");
    }

    private String fetch(String name, Deque<String> links) {
        String body = api.root().get("/manual/" + name).expect(200).body();
        if (name.endsWith(".md")) {
            LINK.matcher(body)
                    .results()
                    .map(link -> link.group(1))
                    .forEach(link -> links.add(link.startsWith("#") ? name + link : link));
        }
        return body;
    }
}
