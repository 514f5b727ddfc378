package dev.tidemark.format;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.RowSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Where the value of each field lies in one line of NDJSON. */
public final class Line {
    private static final int ABSENT = -1;

    private final List<Column> fields = new ArrayList<>();
    private final byte[][] quotedNames;
    private final int[] from;
    private final int[] to;

    public Line(RowSchema schema) {
        if (!schema.operationField().equals(RowSchema.NO_OPERATION_FIELD)) {
            fields.add(Column.of(schema.operationField(), ColumnType.TEXT, "text"));
        }
        fields.addAll(schema.columns());
        if (schema.changeTimeField() != null) {
            fields.add(Column.of(schema.changeTimeField(), ColumnType.TIMESTAMP_TZ, "timestamptz"));
        }
        if (schema.hasVersions()) {
            fields.addAll(RowSchema.VERSION_FIELDS);
        }
        quotedNames = fields.stream().map(field -> quoted(field.name())).toArray(byte[][]::new);
        from = new int[fields.size()];
        to = new int[fields.size()];
    }

    static byte[] quoted(String text) {
        JsonBuffer json = new JsonBuffer(64);
        json.putString(text);
        return Arrays.copyOf(json.array(), json.size());
    }

    /** The operation field, the columns, the change time if there is one, and the fields of a version. */
    public List<Column> fields() {
        return fields;
    }

    /** Reads the line that starts at {@code start}, and returns where the next one starts. */
    public int read(byte[] json, int start) {
        Arrays.fill(from, ABSENT);
        int field = -1;
        int at = start;
        do {
            field = fieldNamedAt(json, at + 1, field + 1);
            int value = at + 1 + quotedNames[field].length + 1;
            from[field] = JsonBytes.isNull(json, value) ? ABSENT : value;
            at = JsonBytes.endOfValue(json, value);
            to[field] = at;
        } while (json[at] == ',');
        return at + "}\n".length();
    }

    /** Fields mostly come in the schema's order, so the search starts behind the last one. */
    private int fieldNamedAt(byte[] json, int at, int expected) {
        for (int tried = 0; tried < quotedNames.length; tried++) {
            int field = (expected + tried) % quotedNames.length;
            byte[] name = quotedNames[field];
            if (Arrays.equals(name, 0, name.length, json, at, Math.min(at + name.length, json.length))) {
                return field;
            }
        }
        throw new IllegalArgumentException("A line has a field that its schema lacks");
    }

    /** True also for a field that the line lacks, as a delete lacks all but the key. */
    public boolean isNull(int field) {
        return from[field] == ABSENT;
    }

    public int from(int field) {
        return from[field];
    }

    public int to(int field) {
        return to[field];
    }
}
