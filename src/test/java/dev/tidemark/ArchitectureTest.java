package dev.tidemark;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** Holds the arrows of docs/architecture.md. */
class ArchitectureTest {
    private static final String ROOT = "dev.tidemark.";

    /** A package may use what it stands on, and all beneath that. */
    private static final Map<String, List<String>> STANDS_ON = Map.ofEntries(
            Map.entry("problem", List.of()),
            Map.entry("input", List.of("problem")),
            Map.entry("http", List.of("input")),
            Map.entry("rows", List.of("input")),
            Map.entry("format", List.of("rows")),
            Map.entry("store", List.of("rows")),
            Map.entry("source", List.of("rows")),
            Map.entry("capture", List.of("source", "store")),
            Map.entry("definition", List.of("capture")),
            Map.entry("engine", List.of("definition", "http")),
            Map.entry("sink", List.of("engine", "format")),
            Map.entry("replication", List.of("sink")),
            Map.entry("declaration", List.of("replication")),
            Map.entry("observability", List.of("replication")),
            Map.entry("api", List.of("observability")),
            Map.entry("embedded", List.of("definition")),
            Map.entry("startup", List.of("engine")),
            Map.entry("connect", List.of()));

    private static final List<String> VENDORS = List.of("postgres", "mysql", "odp");

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .importUrl(TidemarkApplication.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation());

    @Test
    void packagesUseOnlyWhatTheyStandOn() {
        List<String> violations = CLASSES.stream()
                .filter(type -> type.getPackageName().startsWith(ROOT))
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> use.getTargetClass().getPackageName().startsWith(ROOT))
                .filter(use -> !usableFrom(layer(use.getOriginClass())).contains(layer(use.getTargetClass())))
                .map(Dependency::getDescription)
                .toList();

        assertThat(CLASSES.size()).isGreaterThan(100);
        assertThat(violations).isEmpty();
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching(ROOT + "(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void vendorsKnowNothingOfEachOther() {
        for (String vendor : VENDORS) {
            String[] others = VENDORS.stream()
                    .filter(other -> !other.equals(vendor))
                    .map(other -> ROOT + "." + other + "..")
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage(ROOT + "." + vendor + "..")
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(others)
                    .check(CLASSES);
        }
    }

    @Test
    void onlyTheConnectorKnowsKafkaAndItKnowsNoSpring() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + "connect..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.kafka..")
                .check(CLASSES);
        noClasses()
                .that()
                .resideInAPackage(ROOT + "connect..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.springframework..")
                .check(CLASSES);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(CLASSES.stream()
                        .map(JavaClass::getPackage)
                        .distinct()
                        .filter(home -> !home.isAnnotatedWith(NullMarked.class)))
                .isEmpty();
    }

    @Test
    void noTwoClassesShareASimpleName() {
        Map<String, List<String>> byName = CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && !type.getName().endsWith("package-info"))
                .collect(Collectors.groupingBy(
                        JavaClass::getSimpleName, Collectors.mapping(JavaClass::getName, Collectors.toList())));

        assertThat(byName.values()).filteredOn(names -> names.size() > 1).isEmpty();
    }

    private static String layer(JavaClass type) {
        return type.getPackageName().substring(ROOT.length()).split("\\.")[0];
    }

    private static Set<String> usableFrom(String layer) {
        assertThat(STANDS_ON).containsKey(layer);
        Set<String> usable = new HashSet<>(Set.of(layer));
        STANDS_ON.get(layer).forEach(beneath -> usable.addAll(usableFrom(beneath)));
        return usable;
    }
}
