package dev.tidemark.sink.postgres;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which fields of a run's rows go into which columns.
 *
 * @param offsetColumn takes each row's offset, as {@code run:package:record}
 */
public record FieldMapping(
        Map<String, String> columnByField, @Nullable String offsetColumn) {

    /** Each field into the column of its name, but for those that the table computes itself. */
    public static FieldMapping into(StoredTable table, Collection<String> fields) {
        Map<String, String> columns = new LinkedHashMap<>();
        for (String field : fields) {
            StoredTable.StoredColumn column = table.column(field).orElseThrow();
            if (!column.generated()) {
                columns.put(field, column.name());
            }
        }
        return new FieldMapping(columns, null);
    }

    /** One more field, unless the rows have no such. */
    public FieldMapping with(@Nullable String field, String column) {
        Map<String, String> more = new LinkedHashMap<>(columnByField);
        if (field != null) {
            more.put(field, column);
        }
        return new FieldMapping(more, offsetColumn);
    }

    public FieldMapping withOffset(String column) {
        return new FieldMapping(columnByField, column);
    }

    public List<String> columns() {
        return TargetSql.union(
                columnByField.values(), Stream.ofNullable(offsetColumn).toList());
    }
}
