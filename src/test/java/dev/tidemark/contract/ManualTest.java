package dev.tidemark.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.TidemarkApplication;
import dev.tidemark.problem.ProblemCode;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.util.ClassUtils;

/** Holds the manual against the code. */
class ManualTest {
    private static final Pattern SETTING = Pattern.compile("(?<![\\w./-])tidemark(?:\\.(?:[a-z-]+|<[a-z-]+>))+");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");
    private static final Pattern CLASS_NAME = Pattern.compile("`([A-Z][a-z]\\w*)`");

    @Test
    void everySettingIsNamedInFull() throws IOException {
        Set<String> named = new HashSet<>();
        for (Path page : pages()) {
            SETTING.matcher(Files.readString(page))
                    .results()
                    .forEach(setting -> named.add(setting.group().replaceAll("<[a-z-]+>", "<>")));
        }

        assertThat(settings()).contains("tidemark.security.keys.<>.secret");
        assertThat(settings())
                .filteredOn(setting -> !named.contains(setting))
                .as("settings that no page names")
                .isEmpty();
    }

    @Test
    void everyErrorCodeIsExplained() throws IOException {
        String page = Files.readString(Path.of("docs/errors.md"));

        assertThat(ProblemCode.values())
                .filteredOn(code -> !page.contains("`" + code + "`"))
                .as("codes that docs/errors.md lacks")
                .isEmpty();
    }

    @Test
    void everyLinkLeadsSomewhere() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages()) {
            Matcher link = LINK.matcher(Files.readString(page));
            while (link.find()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
                    broken.add(page + ": " + link.group());
                }
            }
        }

        assertThat(broken).isEmpty();
    }

    @Test
    void everyClassOfTheArchitecturePageExists() throws IOException {
        List<String> named = CLASS_NAME
                .matcher(Files.readString(Path.of("docs/architecture.md")))
                .results()
                .map(name -> name.group(1) + ".java")
                .toList();

        assertThat(named).contains("Applier.java");
        try (Stream<Path> sources = Files.walk(Path.of("src"))) {
            Set<String> files =
                    sources.map(file -> file.getFileName().toString()).collect(Collectors.toSet());
            assertThat(named)
                    .filteredOn(name -> !files.contains(name))
                    .as("classes that docs/architecture.md names and that do not exist")
                    .isEmpty();
        }
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.walk(Path.of("docs"))) {
            return Stream.concat(
                            Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md")
                                    .map(Path::of),
                            docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }

    private static List<String> settings() {
        var scanner = new ClassPathScanningCandidateComponentProvider(false);
        scanner.addIncludeFilter(new AnnotationTypeFilter(ConfigurationProperties.class));
        return scanner.findCandidateComponents("dev.tidemark").stream()
                .<Class<?>>map(bean -> ClassUtils.resolveClassName(bean.getBeanClassName(), null))
                .filter(type -> origin(type).equals(origin(TidemarkApplication.class)))
                .flatMap(type -> {
                    assertThat(type).isRecord();
                    String prefix = AnnotatedElementUtils.getMergedAnnotation(type, ConfigurationProperties.class)
                            .prefix();
                    return settingsUnder(prefix, ResolvableType.forClass(type));
                })
                .sorted()
                .toList();
    }

    /** Tells the service's classes from those of the tests. */
    private static String origin(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation().toString();
    }

    private static Stream<String> settingsUnder(String name, ResolvableType type) {
        if (Map.class.isAssignableFrom(type.toClass())) {
            return settingsUnder(name + ".<>", type.getGeneric(1));
        }
        if (!type.toClass().isRecord()) {
            return Stream.of(name);
        }
        return Stream.<RecordComponent>of(type.toClass().getRecordComponents())
                .flatMap(component -> settingsUnder(
                        name + "." + DataObjectPropertyName.toDashedForm(component.getName()),
                        ResolvableType.forType(component.getGenericType())));
    }
}
