package dev.tidemark.rows;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column of a source.
 *
 * @param type the type of the value, or of an array's elements
 * @param sourceType the type as the source spells it in DDL, such as {@code numeric(12,2)[]}
 * @param precision the declared digits of a decimal; null if it is unbounded or no decimal
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Column(
        String name,
        ColumnType type,
        boolean array,
        String sourceType,
        @Nullable Integer precision,
        @Nullable Integer scale,
        boolean nullable) {

    public static Column of(String name, ColumnType type, String sourceType) {
        return new Column(name, type, false, sourceType, null, null, true);
    }

    public static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }
}
