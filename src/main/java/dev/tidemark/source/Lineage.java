package dev.tidemark.source;

import dev.tidemark.rows.Column;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a source can tell about where an origin's columns come from. Two lineages show whether a name still means the
 * same data. Entities store this record as JSON.
 *
 * @param columns the names, in the source's order
 * @param ids for each column that has one, an identity that outlasts a rename
 * @param inputs the identities of the columns that the SQL behind the origin finds by name
 * @param generatedFrom for each generated column, the origin's columns that its expression reads
 * @param logic a digest of the SQL behind the origin; null if nobody has looked
 * @param appendOnly whether a new column can stand only behind all older ones
 */
public record Lineage(
        List<String> columns,
        Map<String, ColumnId> ids,
        Map<String, ColumnId> inputs,
        Map<String, List<String>> generatedFrom,
        @Nullable String logic,
        boolean appendOnly) {

    /** A column's number in its table, which is never used again for another column of that table. */
    public record ColumnId(String table, int number) {}

    /** For a source that tells nothing but names and their order. */
    public static Lineage ofNames(List<Column> columns) {
        return new Lineage(Column.names(columns), Map.of(), Map.of(), Map.of(), null, false);
    }

    public boolean isGeneratedFromAny(String column, Set<String> others) {
        return generatedFrom.getOrDefault(column, List.of()).stream().anyMatch(others::contains);
    }

    /** Whether the SQL behind the origin is what it was, and its names find the columns that they found. */
    public boolean computesLike(Lineage before) {
        boolean renamed = inputs.entrySet().stream()
                .anyMatch(input -> before.inputs.containsValue(input.getValue())
                        && !input.getValue().equals(before.inputs.get(input.getKey())));
        return !renamed && (before.logic == null || before.logic.equals(logic));
    }
}
