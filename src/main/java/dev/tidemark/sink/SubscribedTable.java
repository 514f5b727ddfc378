package dev.tidemark.sink;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.source.Origin;
import java.util.List;

/**
 * A subscription as its target needs it.
 *
 * @param connection the entity's source
 * @param schema what the next run will hold, as far as the entity's definition tells
 */
public record SubscribedTable(SubscriptionId id, String connection, Origin origin, boolean additive, RowSchema schema) {

    public String entity() {
        return id.entity();
    }

    /** The exact name of the delivered column that a user means. */
    public String column(String typed) {
        List<String> names = Column.names(schema.columns());
        return Names.find("column", typed, names)
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because(
                        "The subscription " + this + " delivers no column '" + typed + "', only " + names + "."));
    }

    public boolean delivers(String typed) {
        return Names.find("column", typed, Column.names(schema.columns())).isPresent();
    }

    public List<String> requireKey() {
        if (schema.key().isEmpty()) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "This kind of target needs a key, and the entity '" + entity() + "' has none. Define it with one.");
        }
        return schema.key();
    }

    @Override
    public String toString() {
        return id.toString();
    }
}
