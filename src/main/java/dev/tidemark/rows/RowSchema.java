package dev.tidemark.rows;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The shape of one run's rows. A line holds the operation field, then the columns in this order (only the key for a
 * delete), then the change time field if there is one, then the {@link #VERSION_FIELDS} if it has versions.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RowSchema(
        @Schema(description = "Whose spelling each column's sourceType uses, such as postgresql")
        String vendor,

        @Schema(description = "The columns, in the order of a row")
        List<Column> columns,

        @Schema(description = "The columns that identify a row; a delete has only these")
        List<String> key,

        @Schema(description = "The field that holds U for an upsert or D for a delete")
        String operationField,

        @Schema(description = "The field with the time of the change, if there is one") @Nullable
        String changeTimeField,

        @Schema(description = "ALL if the rows are every version of a key, or else null") @Nullable
        Versions versions) {
    public static final String DEFAULT_OPERATION_FIELD = "_op";

    /** Stands for the operation field in plain rows, which have none. No subscription can choose this name. */
    public static final String NO_OPERATION_FIELD = "";

    public static final String TX_FIELD = "_tx";
    public static final String POSITION_FIELD = "_position";
    public static final String COMMITTED_AT_FIELD = "_committed_at";
    public static final String BEFORE_FIELD = "_before";

    /** In a load they are all null. The last is a JSON object with the columns of the old row. */
    public static final List<Column> VERSION_FIELDS = List.of(
            Column.of(TX_FIELD, ColumnType.TEXT, "text"), Column.of(POSITION_FIELD, ColumnType.TEXT, "text"),
            Column.of(COMMITTED_AT_FIELD, ColumnType.TIMESTAMP_TZ, "timestamptz"),
                    Column.of(BEFORE_FIELD, ColumnType.TEXT, "json"));

    public RowSchema {
        columns = columns.stream()
                .map(column -> ColumnSpellings.resolve(column, vendor))
                .toList();
    }

    public RowSchema(
            String vendor,
            List<Column> columns,
            List<String> key,
            String operationField,
            @Nullable String changeTimeField) {
        this(vendor, columns, key, operationField, changeTimeField, null);
    }

    /** Whether a key may occur more than once in a run. */
    public boolean hasVersions() {
        return versions == Versions.ALL;
    }

    /** @param wanted ALL adds the {@link #VERSION_FIELDS} */
    public RowSchema with(Versions wanted) {
        if (wanted == Versions.LATEST) {
            return this;
        }
        for (String field : Column.names(VERSION_FIELDS)) {
            if (Column.names(columns).contains(field)
                    || field.equals(operationField)
                    || field.equals(changeTimeField)) {
                throw ProblemCode.INVALID_DEFINITION.because("With versions ALL, rows would have the field '" + field
                        + "' twice. Leave that column out, or give the field another name.");
            }
        }
        return new RowSchema(vendor, columns, key, operationField, changeTimeField, wanted);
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
