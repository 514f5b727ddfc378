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
    private final Label[] labels;
    private final int[] from;
    private final int[] to;
    private final boolean[] plain;

    /** A field's quoted name and the colon. Most fit into two words, which are compared faster than an array. */
    private static final class Label {
        private static final int SHORT = 2 * Long.BYTES;

        private final byte[] bytes;
        private final long first;
        private final long second;
        private final long firstMask;
        private final long secondMask;

        Label(String name) {
            byte[] quoted = quoted(name);
            bytes = Arrays.copyOf(quoted, quoted.length + 1);
            bytes[quoted.length] = ':';
            byte[] padded = Arrays.copyOf(bytes, SHORT);
            first = Words.at(padded, 0);
            second = Words.at(padded, Long.BYTES);
            Arrays.fill(padded, 0, Math.min(bytes.length, SHORT), (byte) -1);
            firstMask = Words.at(padded, 0);
            secondMask = Words.at(padded, Long.BYTES);
        }

        boolean isAt(byte[] json, int at) {
            if (bytes.length > SHORT || at > json.length - SHORT) {
                return Arrays.equals(bytes, 0, bytes.length, json, at, Math.min(at + bytes.length, json.length));
            }
            return (Words.at(json, at) & firstMask) == first
                    && (Words.at(json, at + Long.BYTES) & secondMask) == second;
        }
    }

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
        labels = fields.stream().map(field -> new Label(field.name())).toArray(Label[]::new);
        from = new int[fields.size()];
        to = new int[fields.size()];
        plain = new boolean[fields.size()];
    }

    private static byte[] quoted(String text) {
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
            field++;
            if (field == labels.length || !labels[field].isAt(json, at + 1)) {
                field = fieldNamedAt(json, at + 1, field);
            }
            int value = at + 1 + labels[field].bytes.length;
            from[field] = JsonBytes.isNull(json, value) ? ABSENT : value;
            if (json[value] == '"') {
                int special = JsonBytes.nextQuoteOrEscape(json, value + 1);
                plain[field] = json[special] == '"';
                at = JsonBytes.endOfString(json, special);
            } else {
                plain[field] = false;
                boolean nested = json[value] == '[' || json[value] == '{';
                at = nested ? JsonBytes.endOfValue(json, value) : Words.find(json, value, json.length, ',', '}');
            }
            to[field] = at;
        } while (json[at] == ',');
        return at + "}\n".length();
    }

    /** Fields mostly come in the schema's order, so the search starts behind the last one. */
    private int fieldNamedAt(byte[] json, int at, int expected) {
        for (int tried = 0; tried < labels.length; tried++) {
            int field = (expected + tried) % labels.length;
            if (labels[field].isAt(json, at)) {
                return field;
            }
        }
        throw new IllegalArgumentException("A line has a field that its schema lacks");
    }

    /** True also for a field that the line lacks, as a delete lacks all but the key. */
    public boolean isNull(int field) {
        return from[field] == ABSENT;
    }

    /** Whether a value that is not null is a string without escapes, so that its text lies between its quotes. */
    public boolean isPlain(int field) {
        return plain[field];
    }

    public int from(int field) {
        return from[field];
    }

    public int to(int field) {
        return to[field];
    }
}
