package dev.tidemark.definition.entity;

import dev.tidemark.capture.Capture;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Captures;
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
import java.util.Objects;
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

    Result check(String name, Definition typed) {
        if (typed.connection() == null) {
            throw invalid("Give the connection. GET /api/v1/connections lists them.");
        }
        if (typed.delta() == null || typed.delta().method() == null) {
            throw invalid("Give delta.method, one of " + Arrays.toString(DeltaMethod.values()) + ".");
        }
        requireFieldsOfMethod(typed.delta());
        Source source = sources.get(typed.connection());
        Relation relation = source.describe(typed.origin());
        List<String> key = key(typed, relation);
        List<Filter> deletion = filters.resolve(
                typed.delta().deletedWhen(), column -> relation.column(column).name());
        DeltaSpec delta = typed.delta().withDeletedWhen(deletion.isEmpty() ? null : deletion);

        CapturedEntity draft = new CapturedEntity(installation.name(), name, source, relation.origin(), key, delta);
        Capture.Checked checked = captures.of(draft).check(draft, relation);
        CapturedEntity entity =
                new CapturedEntity(installation.name(), name, source, relation.origin(), key, checked.delta());
        Map<String, Mask> masks = masks(typed, relation, entity);
        Probe.read(entity, deletion);
        return new Result(
                Definition.of(entity, masks),
                installation.masking(masks).applyTo(relation.columns()),
                Stream.concat(relation.warnings().stream(), checked.warnings().stream())
                        .distinct()
                        .toList());
    }

    private static void requireFieldsOfMethod(DeltaSpec delta) {
        DeltaMethod method = delta.method();
        if (delta.tables() != null && method != DeltaMethod.TRIGGER) {
            throw invalid("delta.tables belongs to TRIGGER, not to " + method + ". Leave it out.");
        }
        if (method.isPointer()) {
            return;
        }
        Map<String, Boolean> given = new TreeMap<>(Map.of(
                "field", delta.field() != null,
                "timeField", delta.timeField() != null,
                "fallbackField", delta.fallbackField() != null,
                "zone", delta.zone() != null,
                "rangeBy", delta.rangeBy() != null,
                "type ADDITIVE", delta.additive(),
                "safetyUpper", Objects.requireNonNullElse(delta.safetyUpper(), 0L) != 0,
                "safetyLower", Objects.requireNonNullElse(delta.safetyLower(), 0L) != 0,
                "reconcile", delta.reconciles()));
        given.forEach((field, present) -> {
            if (present) {
                throw invalid("delta." + field + " belongs to NUMERIC, CALDAY and TIMESTAMP, not to " + method
                        + ". Leave it out.");
            }
        });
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
        DeltaSpec delta = entity.delta();
        List<@Nullable String> pointer =
                Arrays.asList(delta.field(), delta.timeField(), delta.fallbackField(), delta.rangeBy());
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
