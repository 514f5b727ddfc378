package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.input.Names;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** What one subscription brings to a characteristic: attributes, texts or a hierarchy. */
sealed interface Content permits Attributes, Texts, Hierarchy {

    /** The entity's column for each of the characteristic's key columns and attributes that it brings. */
    Map<String, String> brought();

    /** The entity's other columns that it needs. */
    List<String> auxiliary();

    /** Applies the run to the stored source rows, and rebuilds from them the records that it touches. */
    void load(WarehouseSession session, SourceRows rows);

    /** What only one subscription may load, for users. */
    default Optional<String> claim() {
        return Optional.empty();
    }

    default List<String> warnings() {
        return List.of();
    }

    /** The entity's column for each of these key columns and attributes. */
    static Map<String, String> columnsFor(
            List<String> wanted, TargetDefinition definition, SubscribedTable subscribed) {
        Map<String, String> columns = new LinkedHashMap<>();
        wanted.forEach(name -> columns.put(name, subscribed.column(sourceName(name, definition))));
        return columns;
    }

    /** The name that a key column or attribute has in the entity: its own, unless {@code columns} gives another. */
    static String sourceName(String name, TargetDefinition definition) {
        Map<String, String> mapped = Objects.requireNonNullElse(definition.columns(), Map.of());
        return Names.find("column", name, mapped.keySet()).map(mapped::get).orElse(name);
    }

    static Problem wrongKey(SubscribedTable subscribed, String needed) {
        return ProblemCode.INVALID_DEFINITION.because("The entity '" + subscribed.entity() + "' has the key "
                + subscribed.schema().key() + ", but this target needs " + needed
                + ". Define the entity with such a key.");
    }
}
