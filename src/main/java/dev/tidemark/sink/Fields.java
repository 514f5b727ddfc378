package dev.tidemark.sink;

import dev.tidemark.sink.postgres.Sql;
import dev.tidemark.sink.postgres.StoredTable;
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
public record Fields(
        Map<String, String> columnByField, @Nullable String offsetColumn) {

    /** Each field into the column of its name, but for those that the table computes itself. */
    public static Fields into(StoredTable table, Collection<String> fields) {
        Map<String, String> columns = new LinkedHashMap<>();
        for (String field : fields) {
            StoredTable.StoredColumn column = table.column(field).orElseThrow();
            if (!column.generated()) {
                columns.put(field, column.name());
            }
        }
        return new Fields(columns, null);
    }

    /** One more field, unless the rows have no such. */
    public Fields with(@Nullable String field, String column) {
        Map<String, String> more = new LinkedHashMap<>(columnByField);
        if (field != null) {
            more.put(field, column);
        }
        return new Fields(more, offsetColumn);
    }

    public Fields withOffset(String column) {
        return new Fields(columnByField, column);
    }

    public List<String> columns() {
        return Sql.union(columnByField.values(), Stream.ofNullable(offsetColumn).toList());
    }
}
