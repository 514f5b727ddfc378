package dev.tidemark.definition.entity;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.Mask;
import java.util.List;
import java.util.Map;

/**
 * Published in the transaction in which an admin changes an entity's masks, while the entity is locked.
 *
 * @param columns the names that the source has now
 */
public record MasksChanged(String entity, Map<String, Mask> before, Map<String, Mask> after, List<String> columns) {

    /** Whether rows that were stored with these columns may show more than the new masks allow. */
    public boolean hidesAnyOf(List<Column> stored) {
        return Column.names(stored).stream()
                .anyMatch(name -> columns.contains(name)
                        ? isStricter(name, name)
                        // A column that is gone may have been renamed to one that is masked now.
                        : after.keySet().stream()
                                .anyMatch(masked -> isStricter(masked, masked) && isStricter(masked, name)));
    }

    /** Whether a reader of these columns, or with none of all, gets other values from now on. */
    public boolean affects(List<String> projection) {
        return columns.stream()
                .anyMatch(name ->
                        before.get(name) != after.get(name) && (projection.isEmpty() || projection.contains(name)));
    }

    private boolean isStricter(String name, String formerName) {
        Mask now = after.get(name);
        Mask former = before.get(formerName);
        return now != null && (former == null || former.stricter(now) != former);
    }
}
