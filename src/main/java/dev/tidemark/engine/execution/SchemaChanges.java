package dev.tidemark.engine.execution;

import dev.tidemark.rows.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Tells a reader how a run's columns differ from those that it last got. */
final class SchemaChanges {

    private SchemaChanges() {}

    static List<String> between(List<Column> before, List<Column> after) {
        Map<String, Column> gone = new LinkedHashMap<>();
        before.forEach(column -> gone.put(column.name(), column));
        List<String> changes = new ArrayList<>();
        for (Column column : after) {
            Column earlier = gone.remove(column.name());
            if (earlier == null) {
                changes.add("The column '" + column.name()
                        + "' is new. Rows delivered before lack it; a FULL run brings it for all.");
            } else if (!earlier.sourceType().equals(column.sourceType())) {
                changes.add("The column '" + column.name() + "' has changed its type from " + earlier.sourceType()
                        + " to " + column.sourceType() + ".");
            }
        }
        gone.keySet()
                .forEach(name ->
                        changes.add("The column '" + name + "' is gone: dropped, renamed or no longer selected."));
        return changes;
    }
}
