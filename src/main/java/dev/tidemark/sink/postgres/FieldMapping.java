package dev.tidemark.sink.postgres;

import dev.tidemark.format.CopyWriter;
import dev.tidemark.rows.RowSchema;
import java.io.OutputStream;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says which fields of a run's rows go into which columns.
 *
 * @param storedAsText the fields whose columns take any text, such as a date that names no day
 * @param offsetColumn takes each row's offset, as {@code run:package:record}
 */
public record FieldMapping(
        Map<String, String> columnByField,
        Set<String> storedAsText,
        @Nullable String offsetColumn) {
    /** Maps each field to its column, but for those that the table computes itself. */
    public static FieldMapping into(StoredTable table, Collection<String> fields, TableWriter writer) {
        Map<String, String> columns = new LinkedHashMap<>();
        Set<String> texts = new HashSet<>();
        for (String field : fields) {
            StoredTable.StoredColumn column =
                    table.column(writer.columnFor(field)).orElseThrow();
            if (!column.generated()) {
                columns.put(field, column.name());
            }
            if (SqlType.of(column.type()).isText()) {
                texts.add(field);
            }
        }
        return new FieldMapping(columns, texts, null);
    }

    /** Adds one more field, unless the rows have no such. */
    public FieldMapping with(@Nullable String field, String column) {
        Map<String, String> more = new LinkedHashMap<>(columnByField);
        if (field != null) {
            more.put(field, column);
        }
        return new FieldMapping(more, storedAsText, offsetColumn);
    }

    public FieldMapping withOffset(String column) {
        return new FieldMapping(columnByField, storedAsText, column);
    }

    /** A key is never changed, since two could become one. */
    public CopyWriter writer(RowSchema schema, OutputStream out) {
        List<String> chosen = List.copyOf(columnByField.keySet());
        List<String> values = TargetSql.without(chosen, schema.key());
        return new CopyWriter(schema, chosen, out)
                .replacingNulsIn(values)
                .nullingZeroDatesIn(TargetSql.without(values, storedAsText));
    }

    public List<String> columns() {
        return TargetSql.union(
                columnByField.values(), Stream.ofNullable(offsetColumn).toList());
    }
}
