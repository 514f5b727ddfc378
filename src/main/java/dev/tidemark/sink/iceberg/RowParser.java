package dev.tidemark.sink.iceberg;

import dev.tidemark.format.IsoTimes;
import dev.tidemark.format.JsonBytes;
import dev.tidemark.format.Line;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.RowSchema;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Turns lines of NDJSON into rows of a table. */
final class RowParser {
    private final Line line;
    private final List<Field> fields = new ArrayList<>();
    private final GenericRecord empty;
    private final int unfitAt;
    private final JsonBuffer unfit = new JsonBuffer(0);

    private record Field(String column, int inLine, int inRow, IcebergTypes.ValueParser parser) {}

    /** The table needs its column for unfit values, and does not have it yet. */
    static final class UnfitValue extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** @param schema the table's columns, or those of them that the caller needs */
    RowParser(RowSchema lines, IcebergTarget target, Schema schema) {
        this(lines, target, schema, field -> false);
    }

    /** @param onlyWritten the columns whose values the caller never compares */
    RowParser(RowSchema lines, IcebergTarget target, Schema schema, Predicate<Types.NestedField> onlyWritten) {
        line = new Line(lines);
        empty = GenericRecord.create(schema);
        for (Column field : target.fields(lines)) {
            String column = target.columnFor(field.name());
            int inRow = RowIdentity.positionOf(schema, column);
            if (inRow >= 0) {
                Types.NestedField stored = schema.columns().get(inRow);
                IcebergTypes.ValueParser parser = onlyWritten.test(stored)
                        ? IcebergTypes.parserForWriting(field, stored.type())
                        : IcebergTypes.parser(field, stored.type());
                fields.add(new Field(column, positionInLine(field.name()), inRow, parser));
            }
        }
        unfitAt = RowIdentity.positionOf(schema, IcebergTarget.UNFIT);
    }

    int positionInLine(String field) {
        return Column.names(line.fields()).indexOf(field);
    }

    /** Moves to the line that starts there, and returns where the next one starts. */
    int read(byte[] json, int start) {
        return line.read(json, start);
    }

    /** A field of the current line that needs no escapes; null for a negative position too. */
    @Nullable
    String ascii(byte[] json, int field) {
        return isNull(field) ? null : JsonBytes.ascii(json, line.from(field), line.to(field));
    }

    /** Likewise a timestamp, in microseconds. */
    @Nullable
    Long micros(byte[] json, int field) {
        return isNull(field) ? null : IsoTimes.epochMicros(json, line.from(field), line.to(field));
    }

    /** The current line as a new row. */
    StructLike row(byte[] json) {
        StructLike row = empty.copy();
        unfit.truncate(0);
        for (Field field : fields) {
            if (!line.isNull(field.inLine())) {
                int from = line.from(field.inLine());
                int to = line.to(field.inLine());
                Object value = field.parser().parse(json, from, to);
                row.set(field.inRow(), value);
                if (value == null) {
                    unfit.put(unfit.size() == 0 ? '{' : ',');
                    unfit.putString(field.column());
                    unfit.put(':');
                    unfit.put(json, from, to - from);
                }
            }
        }
        if (unfit.size() > 0) {
            if (unfitAt < 0) {
                throw new UnfitValue();
            }
            unfit.put('}');
            row.set(unfitAt, new String(unfit.array(), 0, unfit.size(), StandardCharsets.UTF_8));
        }
        return row;
    }

    private boolean isNull(int field) {
        return field < 0 || line.isNull(field);
    }
}
