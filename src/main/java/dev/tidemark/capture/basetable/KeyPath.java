package dev.tidemark.capture.basetable;

import dev.tidemark.capture.DeltaSpec.BaseTable;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * How a change in one table leads to the entity's keys.
 *
 * @param steps the changed table first, each looked up by the next, and last the one that has the key
 */
public record KeyPath(List<BaseTable> steps) {

    public String changedTable() {
        return steps.get(0).table();
    }

    public boolean isLookup() {
        return steps.size() > 1;
    }

    public String keyedTable() {
        return steps.get(steps.size() - 1).table();
    }

    /** The column of the keyed table that holds this column of the entity's key. */
    public String keyColumn(String entityColumn) {
        return Objects.requireNonNull(
                Objects.requireNonNull(steps.get(steps.size() - 1).key()).get(entityColumn));
    }

    /** From the columns of the next step to those of this one. */
    public Map<String, String> join(int step) {
        return Objects.requireNonNull(steps.get(step).join());
    }
}
