package dev.tidemark.definition.entity;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.definition.installation.Installation;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Mask;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Filters;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import dev.tidemark.source.Sources;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Checks a definition against its source. What depends on the delta method is the capture's to check. */
@Component
class DefinitionCheck {
    record Result(Definition definition, List<Column> columns, List<String> warnings) {}

    private final Sources sources;
    private final Captures captures;
    private final Filters filters;
    private final Installation installation;

    DefinitionCheck(Sources sources, Captures captures, Filters filters, Installation installation) {
        this.sources = sources;
        this.captures = captures;
        this.filters = filters;
        this.installation = installation;
    }

    Result check(String name, Definition typed, @Nullable Definition stored) {
        if (typed.connection() == null) {
            throw invalid("Give the connection. GET /api/v1/connections lists them.");
        }
        if (typed.delta() == null || typed.delta().method() == null) {
            throw invalid("Give delta.method, one of " + Arrays.toString(DeltaMethod.values()) + ".");
        }

        Source source = sources.get(typed.connection());
        Relation relation = source.describe(typed.origin());
        List<String> key = key(typed, relation);
        List<Filter> deletion = filters.resolve(
                typed.delta().deletedWhen(), column -> relation.column(column).name());
        Delta delta = typed.delta().parse(deletion);

        CapturedEntity draft = new CapturedEntity(installation.name(), name, source, relation.origin(), key, delta);
        Captures.Resolved checked =
                captures.resolve(draft, relation, typed.delta().reconcile(), stored == null ? null : stored.delta());
        CapturedEntity entity = draft.with(checked.delta().parse());
        Map<String, Mask> masks = masks(typed, relation, entity);
        Probe.read(entity, deletion);
        return new Result(
                Definition.of(entity, masks, checked.delta()),
                installation.masking(masks).applyTo(relation.columns()),
                Stream.concat(relation.warnings().stream(), checked.warnings().stream())
                        .distinct()
                        .toList());
    }

    private static List<String> key(Definition typed, Relation relation) {
        List<String> key = typed.keyColumns().isEmpty()
                ? relation.primaryKey()
                : typed.keyColumns().stream()
                        .map(column -> relation.column(column).name())
                        .toList();
        if (Set.copyOf(key).size() < key.size()) {
            throw invalid("The key names a column twice.");
        }
        DeltaSpec delta = typed.delta();
        boolean needsKey = !delta.deletion().isEmpty() || !(delta.additive() || delta.method() == DeltaMethod.NONE);
        if (key.isEmpty() && needsKey) {
            throw invalid("There is no primary key, and " + delta.method()
                    + " needs a key to tell which row changed. Give \"key\" with the columns that identify a row.");
        }
        return key;
    }

    private static Map<String, Mask> masks(Definition typed, Relation relation, CapturedEntity entity) {
        List<String> pointer = entity.delta() instanceof Delta.Pointer delta ? delta.columns() : List.of();
        Map<String, Mask> masks = new TreeMap<>();
        typed.masks().forEach((column, mask) -> {
            String exact = relation.column(column).name();
            if (entity.key().contains(exact) || pointer.contains(exact)) {
                throw invalid("The column '" + exact + "' is part of the key or the pointer, so it cannot be masked.");
            }
            if (masks.put(exact, mask) != null) {
                throw invalid("The mask names the column '" + exact + "' twice.");
            }
        });
        return masks;
    }

    private static Problem invalid(String detail) {
        return ProblemCode.INVALID_DEFINITION.because(detail);
    }
}
