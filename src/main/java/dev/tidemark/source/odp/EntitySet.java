package dev.tidemark.source.odp;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One entity set, as its service's metadata has it.
 *
 * @param columns without the two fields that tell the kind of change
 * @param selectable the text columns that SAP can filter by, each with its greatest length
 * @param helpers null if the set offers no deltas
 */
public record EntitySet(
        String service,
        String name,
        List<Column> columns,
        List<String> key,
        Map<String, Integer> selectable,
        @Nullable Helpers helpers) {
    static final String CHANGE_MODE = "ODQ_CHANGEMODE";
    static final String COUNTER = "ODQ_ENTITYCNTR";

    /** The two functions and the list of tokens that come with change tracking. */
    public record Helpers(String status, String termination, EntitySet tokens) {}

    public Relation relation() {
        return new Relation(new Origin.EntitySet(service, name), Relation.Kind.ENTITY_SET, columns, key, List.of());
    }

    int positionOf(String column) {
        int position = Column.names(columns).indexOf(column);
        if (position < 0) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    name + " has no property '" + column + "' any more. Restore it, or change the definition.");
        }
        return position;
    }

    public int[] positionsOf(List<String> names) {
        return names.stream().mapToInt(this::positionOf).toArray();
    }

    public Helpers requireHelpers() {
        if (helpers == null) {
            throw ProblemCode.INVALID_DEFINITION.because(name + " offers no change tracking. Generate its service in"
                    + " SEGW from a provider that has deltas, or use the method COMPARE or NONE.");
        }
        return helpers;
    }
}
