package dev.tidemark.sink;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.source.Origin;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A subscription as its target needs it.
 *
 * @param connection the entity's source
 * @param schema what the next run will hold, as far as that is known
 * @param chosen the only columns that the subscription delivers; empty for all
 * @param allColumns the entity's columns, whether they are delivered or not
 */
public record SubscribedTable(
        SubscriptionId id,
        String connection,
        Origin origin,
        boolean additive,
        RowSchema schema,
        List<String> chosen,
        List<String> allColumns) {

    public String entity() {
        return id.entity();
    }

    /** The exact name of the delivered column that a user means. */
    public String column(String typed) {
        List<String> names = Column.names(schema.columns());
        return Names.find("column", typed, names)
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because(
                        "The subscription " + id + " delivers no column '" + typed + "', only " + names + "."));
    }

    /** The exact name of the change time field, if that is what a user means. */
    public Optional<String> changeTime(String typed) {
        return Optional.ofNullable(schema.changeTimeField())
                .filter(field -> field.equals(typed) || (field.equalsIgnoreCase(typed) && !delivers(typed)));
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

    /** As if the source still had these columns. */
    SubscribedTable alsoHaving(Collection<String> columns) {
        return new SubscribedTable(
                id,
                connection,
                origin,
                additive,
                schema,
                chosen,
                Stream.concat(allColumns.stream(), columns.stream()).distinct().toList());
    }

    /** Those of the columns that the user has taken out of the subscription. One that has left the source is not among them. */
    public List<String> withdrawn(Collection<String> columns) {
        return columns.stream()
                .filter(column -> !chosen.isEmpty()
                        && !chosen.contains(column)
                        && allColumns.contains(column)
                        && !schema.key().contains(column))
                .toList();
    }
}
