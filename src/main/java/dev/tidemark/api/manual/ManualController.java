package dev.tidemark.api.manual;

import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.Hidden;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.commonmark.Extension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.ext.heading.anchor.HeadingAnchorExtension;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.springframework.core.io.ClassPathResource;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.servlet.ModelAndView;

/**
 * Renders the pages of {@code docs}, which the build puts among the static files. They keep their file names, so their
 * links to each other and to pictures work as they are.
 */
@Controller
@Hidden
class ManualController {
    private static final List<Extension> EXTENSIONS =
            List.of(TablesExtension.create(), HeadingAnchorExtension.create());

    @GetMapping("/manual/{page:[\\w-]+\\.md}")
    ModelAndView page(@PathVariable String page) throws IOException {
        ClassPathResource file = new ClassPathResource("static/manual/" + page);
        if (!file.exists()) {
            throw ProblemCode.NOT_FOUND.because("The manual has no such page. /manual/README.md lists them all.");
        }
        String markdown = file.getContentAsString(StandardCharsets.UTF_8);
        String title = markdown.lines().findFirst().orElseThrow().replace("# ", "");
        return new ModelAndView("manual", Map.of("title", title, "html", render(markdown)));
    }

    private static String render(String markdown) {
        return HtmlRenderer.builder()
                .extensions(EXTENSIONS)
                .escapeHtml(true)
                .attributeProviderFactory(context -> ManualController::unlinkSourceFiles)
                .build()
                .render(Parser.builder().extensions(EXTENSIONS).build().parse(markdown));
    }

    /** The jar has nothing else of the repository, so such a link only shows the file's path. */
    private static void unlinkSourceFiles(Node node, String tag, Map<String, String> attributes) {
        if (node instanceof Link link && link.getDestination().startsWith("../")) {
            attributes.remove("href");
            attributes.put("title", link.getDestination().substring(3) + " in the source");
        }
    }
}
