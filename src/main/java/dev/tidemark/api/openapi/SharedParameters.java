package dev.tidemark.api.openapi;

import io.swagger.v3.oas.models.parameters.Parameter;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.ParameterCustomizer;
import org.springframework.core.MethodParameter;
import org.springframework.stereotype.Component;

/** Explains the parameters that many routes share, with values that work on the demo. A route's own words win. */
@Component
class SharedParameters implements ParameterCustomizer {
    private static final Map<String, Meaning> MEANINGS = Map.ofEntries(
            meaning("entity", "The entity's name", "orders"),
            meaning("subscriber", "The reader's name, which you choose. Each has its own position", "nightly"),
            meaning("run", "The run's number", 1),
            meaning("package", "The package's number, from 1 in each run", 1),
            meaning("replication", "The replication's name", "shop"),
            meaning("part", "The number in the href of one of the run's tables", null),
            meaning("connection", "The name of a configured connection", "shop"),
            meaning("area", "The staging area's name", "wca"),
            meaning("cycle", "The cycle's number", 1),
            meaning("table", "The staged table's name", "orders"),
            meaning("characteristic", "The characteristic's name", "costcenter"),
            meaning("hierarchy", "The hierarchy's name", "org"),
            meaning("changeRun", "The change run's number", 1),
            meaning("version", "ACTIVE is what reports see; MOST_RECENT includes what waits for a change run", null),
            meaning("action", "Whether the script installs the capture or removes it", null),
            meaning("after", "Where the page begins. The previous page's next has it", null),
            meaning("limit", "The most items on a page, up to 5,000", null),
            meaning("format", "NDJSON, unless Accept names another. EXCEL is CSV as Excel opens it", null),
            meaning("offsets", "Add _run, _package and _record to each row, to resume behind it", null),
            meaning("Prefer", "How many seconds to wait for the work to end; 25 by default", "wait=25"),
            meaning("Idempotency-Key", "Any text of yours. A repeated call with it starts nothing twice", null));

    private record Meaning(String description, @Nullable Object example) {}

    @Override
    public @Nullable Parameter customize(@Nullable Parameter parameter, MethodParameter method) {
        Meaning meaning = parameter == null ? null : MEANINGS.get(parameter.getName());
        if (parameter == null || meaning == null) {
            return parameter;
        }
        if (parameter.getDescription() == null) {
            parameter.setDescription(meaning.description());
        }
        if (parameter.getExample() == null && meaning.example() != null) {
            parameter.setExample(meaning.example());
        }
        return parameter;
    }

    private static Map.Entry<String, Meaning> meaning(String name, String description, @Nullable Object example) {
        return Map.entry(name, new Meaning(description, example));
    }
}
