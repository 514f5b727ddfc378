package dev.tidemark.api.delivery;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Lines;
import dev.tidemark.rows.RowSchema;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds {@code _run}, {@code _package} and {@code _record} to rows. */
final class OffsetFields {
    private static final List<String> NAMES = List.of("_run", "_package", "_record");

    private OffsetFields() {}

    static RowSchema addTo(RowSchema schema) {
        List<@Nullable String> taken = new ArrayList<>(Column.names(schema.columns()));
        taken.add(schema.operationField());
        taken.add(schema.changeTimeField());
        if (!Collections.disjoint(taken, NAMES)) {
            throw ProblemCode.INVALID_DEFINITION.because("offsets=true adds " + NAMES
                    + ", and the rows have such a field already. Read package by package instead.");
        }
        List<Column> columns = new ArrayList<>(schema.columns());
        NAMES.forEach(name -> columns.add(new Column(name, ColumnType.INT64, false, "bigint", null, null, false)));
        return new RowSchema(
                schema.vendor(),
                columns,
                schema.key(),
                schema.operationField(),
                schema.changeTimeField(),
                schema.versions());
    }

    /** @param before the offset of the row before the first of these lines */
    static JsonBuffer addTo(byte[] lines, int from, int to, long run, Offset before) {
        byte[] fields = (",\"_run\":" + run + ",\"_package\":" + before.packageNumber() + ",\"_record\":")
                .getBytes(StandardCharsets.US_ASCII);
        JsonBuffer out = new JsonBuffer(to - from + 64 * 1024);
        long record = before.record();
        int start = from;
        while (start < to) {
            int end = Lines.skip(lines, start, 1);
            out.put(lines, start, end - start - "}\n".length());
            out.put(fields);
            out.putLong(++record);
            out.put('}');
            out.put('\n');
            start = end;
        }
        return out;
    }
}
