package dev.tidemark.format;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.RowSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes chosen fields of NDJSON lines in the binary format of {@code COPY FROM}, which spares PostgreSQL the parsing.
 * It knows the common types and their usual values. Any other value makes the server refuse the whole COPY, and is left
 * to {@link CopyWriter}.
 */
public final class BinaryCopyWriter {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final byte[] SIGNATURE = "PGCOPY\n\377\r\n\0".getBytes(StandardCharsets.ISO_8859_1);
    private static final int NULL_LENGTH = -1;
    private static final int INVALID_LENGTH = -2;
    private static final short TRAILER = -1;
    private static final char JSONB_VERSION = 1;
    private static final int UUID_BYTES = 16;

    /** PostgreSQL counts from the year 2000. */
    private static final int EPOCH_DAY = 10_957;

    private static final long EPOCH_MICROS = EPOCH_DAY * 86_400_000_000L;

    private enum Encoding {
        BOOLEAN,
        INT16,
        INT32,
        INT64,
        FLOAT32,
        FLOAT64,
        NUMERIC,
        DATE,
        TIME,
        TIMESTAMP,
        UUID,
        BYTEA,
        TEXT,
        JSONB
    }

    private record Field(int inLine, Encoding encoding, PostgresLiteral literal) {}

    private final Line line;
    private final Field[] fields;

    /** It is sent when half full, so the other half takes any value that is not written past it. */
    private final ByteBuffer buffer = ByteBuffer.allocate(2 * BUFFER_BYTES);

    private final JsonBuffer text = new JsonBuffer(1024);

    private BinaryCopyWriter(Line line, Field[] fields) {
        this.line = line;
        this.fields = fields;
        // No flags, and no extension of the header.
        buffer.put(SIGNATURE).putInt(0).putInt(0);
    }

    /**
     * Empty unless every field has a binary form for its column.
     *
     * @param types each field's column type, as {@code format_type} spells it
     */
    public static Optional<BinaryCopyWriter> of(RowSchema schema, List<String> names, List<String> types) {
        Line line = new Line(schema);
        List<String> inLine = Column.names(line.fields());
        Field[] fields = new Field[names.size()];
        for (int i = 0; i < fields.length; i++) {
            int at = inLine.indexOf(names.get(i));
            Column column = line.fields().get(at);
            Encoding encoding = encodingOf(column, types.get(i).replaceFirst("\\([-\\d,]+\\)", ""));
            if (encoding == null) {
                return Optional.empty();
            }
            fields[i] = new Field(at, encoding, new PostgresLiteral(column));
        }
        return Optional.of(new BinaryCopyWriter(line, fields));
    }

    private static @Nullable Encoding encodingOf(Column column, String type) {
        if (column.array() || column.has(ColumnTrait.ZERO_DATES)) {
            return null;
        }
        ColumnType from = column.type();
        return switch (type) {
            case "text", "character varying", "character", "bpchar", "json" -> Encoding.TEXT;
            case "jsonb" -> Encoding.JSONB;
            case "smallint" -> Encoding.INT16;
            case "integer" -> Encoding.INT32;
            case "bigint" -> Encoding.INT64;
            case "numeric" -> Encoding.NUMERIC;
            case "uuid" -> from == ColumnType.TEXT ? Encoding.UUID : null;
            case "boolean" -> from == ColumnType.BOOLEAN ? Encoding.BOOLEAN : null;
            case "real" -> from == ColumnType.FLOAT32 ? Encoding.FLOAT32 : null;
            case "double precision" -> from == ColumnType.FLOAT64 ? Encoding.FLOAT64 : null;
            case "date" -> from == ColumnType.DATE ? Encoding.DATE : null;
            case "time without time zone" -> from == ColumnType.TIME ? Encoding.TIME : null;
            case "timestamp without time zone" -> from == ColumnType.TIMESTAMP ? Encoding.TIMESTAMP : null;
            case "timestamp with time zone" -> from == ColumnType.TIMESTAMP_TZ ? Encoding.TIMESTAMP : null;
            case "bytea" -> from == ColumnType.BINARY ? Encoding.BYTEA : null;
            default -> null;
        };
    }

    /** Writes the line that starts at {@code start}, and returns where the next one starts. */
    public int write(byte[] ndjson, int start, OutputStream out) throws IOException {
        int next = line.read(ndjson, start);
        buffer.putShort((short) fields.length);
        for (Field field : fields) {
            if (buffer.position() >= BUFFER_BYTES) {
                flush(out);
            }
            int before = buffer.position();
            try {
                putValue(ndjson, field, out);
            } catch (IllegalArgumentException | ArithmeticException | DateTimeException unusual) {
                buffer.position(before).putInt(INVALID_LENGTH);
            }
        }
        return next;
    }

    public void finish(OutputStream out) throws IOException {
        buffer.putShort(TRAILER);
        flush(out);
    }

    private void putValue(byte[] json, Field field, OutputStream out) throws IOException {
        if (line.isNull(field.inLine())) {
            buffer.putInt(NULL_LENGTH);
            return;
        }
        int from = line.from(field.inLine());
        int to = line.to(field.inLine());
        switch (field.encoding()) {
            case BOOLEAN -> buffer.putInt(1).put((byte) (JsonBytes.isTrue(json, from) ? 1 : 0));
            case INT16 -> buffer.putInt(Short.BYTES).putShort(JsonNumbers.int16(json, from, to));
            case INT32 -> putInt(JsonNumbers.int32(json, from, to));
            case INT64 -> putLong(JsonNumbers.integer(json, from, to));
            case FLOAT32 -> putInt(JsonNumbers.floatBits(json, from, to));
            case FLOAT64 -> putLong(JsonNumbers.doubleBits(json, from, to));
            case NUMERIC -> BinaryNumeric.put(json, from, to, buffer);
            case DATE -> putInt(date(json, from, to));
            case TIME -> putLong(IsoTimes.microsOfDay(json, from, to));
            case TIMESTAMP -> putLong(timestamp(json, from, to));
            case UUID -> putUuid(json, from, to);
            case BYTEA -> {
                byte[] bytes = JsonBytes.binary(json, from, to);
                putBytes(bytes, 0, bytes.length, out);
            }
            case TEXT, JSONB -> putText(json, from, to, field, out);
        }
    }

    private static int date(byte[] json, int from, int to) {
        int day = IsoTimes.epochDay(json, from, to);
        if (IsoTimes.isInfinite(json, from, to)) {
            return day < 0 ? Integer.MIN_VALUE : Integer.MAX_VALUE;
        }
        return Math.subtractExact(day, EPOCH_DAY);
    }

    private static long timestamp(byte[] json, int from, int to) {
        long micros = IsoTimes.epochMicros(json, from, to);
        if (IsoTimes.isInfinite(json, from, to)) {
            return micros < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
        return Math.subtractExact(micros, EPOCH_MICROS);
    }

    private void putUuid(byte[] json, int from, int to) {
        if (to - from != "\"00000000-0000-0000-0000-000000000000\"".length()) {
            throw new IllegalArgumentException("No UUID");
        }
        buffer.putInt(UUID_BYTES);
        int at = from + 1;
        for (int i = 0; i < UUID_BYTES; i++, at += 2) {
            if ((i == 4 || i == 6 || i == 8 || i == 10) && json[at++] != '-') {
                throw new IllegalArgumentException("No UUID");
            }
            buffer.put((byte) (HexFormat.fromHexDigit(json[at]) << 4 | HexFormat.fromHexDigit(json[at + 1])));
        }
    }

    private void putText(byte[] json, int from, int to, Field field, OutputStream out) throws IOException {
        if (field.encoding() == Encoding.JSONB) {
            text.put(JSONB_VERSION);
        } else if (line.isPlain(field.inLine()) && field.literal().isVerbatim(json, from)) {
            putBytes(json, from + 1, to - from - 2, out);
            return;
        }
        field.literal().put(json, from, to, text);
        putBytes(text.array(), 0, text.size(), out);
        text.truncate(0);
    }

    private void putInt(int value) {
        buffer.putInt(Integer.BYTES).putInt(value);
    }

    private void putLong(long value) {
        buffer.putInt(Long.BYTES).putLong(value);
    }

    private void putBytes(byte[] bytes, int offset, int length, OutputStream out) throws IOException {
        buffer.putInt(length);
        if (length < BUFFER_BYTES / 2) {
            buffer.put(bytes, offset, length);
        } else {
            flush(out);
            out.write(bytes, offset, length);
        }
    }

    private void flush(OutputStream out) throws IOException {
        out.write(buffer.array(), 0, buffer.position());
        buffer.clear();
    }
}
