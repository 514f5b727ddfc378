package dev.tidemark.format;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import java.nio.charset.StandardCharsets;
import java.util.StringJoiner;
import java.util.function.Consumer;

/** Reads the keys of NDJSON lines. Two keys are equal if they are spelt alike. */
public final class KeyReader {
    private final Line line;
    private final int[] key;

    public KeyReader(RowSchema schema) {
        line = new Line(schema);
        key = schema.key().stream()
                .mapToInt(Column.names(line.fields())::indexOf)
                .toArray();
    }

    /** Passes on the key of the line that starts at {@code start}, and returns where the next line starts. */
    public int read(byte[] ndjson, int start, Consumer<String> found) {
        int next = line.read(ndjson, start);
        StringJoiner values = new StringJoiner(",");
        for (int field : key) {
            values.add(new String(
                    ndjson, line.from(field), line.to(field) - line.from(field), StandardCharsets.ISO_8859_1));
        }
        found.accept(values.toString());
        return next;
    }
}
