package dev.tidemark.rows;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.problem.ProblemCode;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The shape of one run's rows. A line holds the operation field, then the columns in this order (only the key for a
 * delete), then the change time field if there is one.
 *
 * @param vendor whose spelling each column's {@code sourceType} uses: postgresql, mysql, mariadb or odp
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RowSchema(
        String vendor,
        List<Column> columns,
        List<String> key,
        String operationField,
        @Nullable String changeTimeField) {
    public static final String DEFAULT_OPERATION_FIELD = "_op";

    /** Stands for the operation field in plain rows, which have none. No subscription can choose this name. */
    public static final String NO_OPERATION_FIELD = "";

    public RowSchema {
        columns = columns.stream()
                .map(column -> ColumnSpellings.resolve(column, vendor))
                .toList();
    }

    public static void requireDistinctFields(
            List<Column> columns, String operationField, @Nullable String changeTimeField) {
        Set<String> taken = new HashSet<>(Column.names(columns));
        for (String field : Arrays.asList(operationField, changeTimeField)) {
            if (field != null && !taken.add(field)) {
                throw ProblemCode.INVALID_DEFINITION.because("Rows would have the field '" + field
                        + "' twice. Give the subscription another operationField or changeTimeField.");
            }
        }
    }
}
