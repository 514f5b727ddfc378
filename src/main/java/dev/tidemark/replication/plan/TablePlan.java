package dev.tidemark.replication.plan;

import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.definition.entity.Definition;
import dev.tidemark.definition.subscription.SettingsRequest;
import dev.tidemark.input.Json;
import dev.tidemark.rows.Mask;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.source.Filter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one table is replicated.
 *
 * @param transactional whether a snapshot of the source covers it
 * @param key empty where the table is read whole
 * @param columns the only ones to read; empty for all, future ones too
 * @param masks those that the definition asks for
 */
public record TablePlan(
        MethodChoice choice,
        boolean transactional,
        List<String> key,
        List<String> columns,
        List<String> heldColumns,
        List<Filter> filters,
        Map<String, Mask> masks,
        @Nullable TargetDefinition target,
        List<String> warnings) {
    public boolean isKeyless() {
        return choice.delta().method() == DeltaMethod.NONE;
    }

    /** A table without a key is compared too, as a whole. */
    public DeltaMethod method() {
        return isKeyless() ? DeltaMethod.COMPARE : choice.delta().method();
    }

    /** With the defaults and the warnings that the entity's check has added. */
    public TablePlan resolvedBy(DefinedEntity entity) {
        MethodChoice resolved =
                new MethodChoice(entity.definition().delta(), choice.reason(), choice.pinnable(), choice.automatic());
        return new TablePlan(
                resolved, transactional, key, columns, heldColumns, filters, masks, target, entity.warnings());
    }

    /** With the warning that its target table was another writer's. */
    public TablePlan takingOver() {
        String warning = "The target table belonged to another writer when it was chosen. A load replaces its rows.";
        return new TablePlan(
                choice,
                transactional,
                key,
                columns,
                heldColumns,
                filters,
                masks,
                target,
                Stream.concat(warnings.stream(), Stream.of(warning)).toList());
    }

    /** Why the table is not read at the instant of the others. */
    public Optional<String> inconsistency(String table) {
        if (!transactional) {
            return Optional.of(
                    "The table " + table + " is stored outside the source's transactions, so no snapshot covers it.");
        }
        return choice.pinnable()
                ? Optional.empty()
                : Optional.of(
                        "The table " + table + " uses " + method() + ", which reads it at an instant of its own.");
    }

    public Definition entity(String connection, String table, Map<String, Mask> allMasks) {
        return new Definition(connection, table, null, null, null, null, key, allMasks, null, choice.delta());
    }

    public SettingsRequest subscription(ReplicationDefinition definition, List<String> allColumns) {
        String operationField = Stream.iterate(RowSchema.DEFAULT_OPERATION_FIELD, field -> "_" + field)
                .filter(field -> !allColumns.contains(field))
                .findFirst()
                .orElseThrow();
        return Json.MAPPER.convertValue(
                Map.of(
                        "columns",
                        columns,
                        "filters",
                        filters,
                        "operationField",
                        operationField,
                        "retention",
                        definition.retention(),
                        "onGap",
                        definition.onGap(),
                        "deletesOnReplace",
                        Boolean.TRUE.equals(definition.deletesOnReplace()) && !key.isEmpty()),
                SettingsRequest.class);
    }
}
