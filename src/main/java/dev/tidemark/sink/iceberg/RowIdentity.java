package dev.tidemark.sink.iceberg;

import dev.tidemark.input.Json;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.iceberg.files.KeyBounds;
import dev.tidemark.sink.iceberg.files.LiveFile;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** Some columns of a table's rows as one value, by which rows are found and compared. Unfit values count as well. */
final class RowIdentity {
    private final Schema schema;
    private final List<String> columns;
    private final int[] positions;
    private final Set<String> textNumbers;
    private final boolean isKey;
    private final int unfitAt;

    interface StoredRows {
        void accept(LiveFile file, StructLike row, int position);
    }

    /** @param textNumbers key columns that hold decimals as text, where 1.0 and 1.00 are the same key */
    private RowIdentity(Schema schema, List<String> columns, Set<String> textNumbers, boolean isKey) {
        this.isKey = isKey;
        this.schema = schema;
        this.columns = columns;
        this.textNumbers = textNumbers;
        positions =
                columns.stream().mapToInt(column -> positionOf(schema, column)).toArray();
        unfitAt = positionOf(schema, IcebergTarget.UNFIT);
    }

    static RowIdentity of(Schema schema, List<String> columns) {
        return new RowIdentity(schema, columns, Set.of(), false);
    }

    static RowIdentity ofKey(Schema schema, IcebergTarget target, RowSchema rows) {
        Set<String> textNumbers = rows.columns().stream()
                .filter(column -> column.type() == ColumnType.DECIMAL
                        && IcebergTypes.of(column).equals(Types.StringType.get()))
                .map(column -> target.columnFor(column.name()))
                .collect(Collectors.toSet());
        return new RowIdentity(schema, target.columnsFor(rows.key()), textNumbers, true);
    }

    /** Negative if the schema lacks the column. */
    static int positionOf(Schema schema, String column) {
        return schema.columns().indexOf(schema.asStruct().field(column));
    }

    /** Only these columns, and the one for unfit values. */
    static Schema select(Schema schema, List<String> columns) {
        return new Schema(schema.columns().stream()
                .filter(field -> columns.contains(field.name()) || field.name().equals(IcebergTarget.UNFIT))
                .toList());
    }

    Object of(StructLike row) {
        if (positions.length == 1) {
            return part(row, 0);
        }
        Object[] parts = new Object[positions.length];
        Arrays.setAll(parts, at -> part(row, at));
        return Arrays.asList(parts);
    }

    /** Reads the stored rows that may match any of these, as far as the bounds for the first column tell. */
    void search(List<LiveFile> files, List<RunRows.RunRow> rows, StoredRows reader) {
        KeyBounds bounds = columns.isEmpty() || textNumbers.contains(columns.get(0))
                ? KeyBounds.NONE
                : KeyBounds.of(
                        schema.columns().get(positions[0]),
                        rows.stream()
                                .map(each -> each.row().get(positions[0], Object.class))
                                .toList());
        for (LiveFile file : bounds.candidates(files)) {
            file.search(schema, bounds, (row, position) -> reader.accept(file, row, position));
        }
    }

    /** Gives a row the values that another has in these columns; with no other, NULL. */
    void assign(StructLike row, @Nullable StructLike from) {
        for (int position : positions) {
            row.set(position, from == null ? null : from.get(position, Object.class));
        }
        if (unfitAt >= 0 && positions.length > 0) {
            ObjectNode unfit = unfitOf(row).remove(columns);
            if (from != null) {
                unfit.setAll(unfitOf(from).retain(columns));
            }
            row.set(unfitAt, unfit.isEmpty() ? null : Json.write(unfit));
        }
    }

    private Object part(StructLike row, int at) {
        Object value = row.get(positions[at], Object.class);
        if (value == null) {
            return unfitAt < 0 ? MissingNode.getInstance() : unfitOf(row).path(columns.get(at));
        }
        // A database takes -0 and 0 for one key, and Java does not.
        if (isKey && (value.equals(-0.0) || value.equals(-0.0f))) {
            return value instanceof Float ? (Object) 0.0f : (Object) 0.0;
        }
        return value instanceof String text && textNumbers.contains(columns.get(at)) && text.contains(".")
                ? new BigDecimal(text).stripTrailingZeros().toPlainString()
                : value;
    }

    private ObjectNode unfitOf(StructLike row) {
        String json = row.get(unfitAt, String.class);
        return json == null ? Json.MAPPER.createObjectNode() : Json.read(json, ObjectNode.class);
    }
}
