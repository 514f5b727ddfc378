package dev.tidemark.format;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** One column's Parquet type, and how its JSON values become that type. */
final class ParquetColumn {
    /** Most readers turn a wider decimal into a float, or refuse the file. */
    private static final int MAX_DECIMAL_DIGITS = 38;

    private static final int MAX_INT_DIGITS = 9;
    private static final int MAX_LONG_DIGITS = 18;
    private static final int WIDE_DECIMAL_BYTES = 16;

    // Definition levels. A list's count its three nested fields; a scalar is either NULL or PRESENT.
    private static final int NULL = 0;
    private static final int PRESENT = 1;
    private static final int NULL_ELEMENT = 2;
    private static final int ELEMENT = 3;

    private interface Parser {
        Object parse(byte[] json, int from, int to);
    }

    private record Leaf(
            PrimitiveTypeName physical, @Nullable LogicalTypeAnnotation logical, Parser parser) {

        static Leaf of(
                PrimitiveTypeName physical, @Nullable LogicalTypeAnnotation logical, Function<String, Object> parser) {
            return new Leaf(physical, logical, (json, from, to) -> parser.apply(JsonBytes.ascii(json, from, to)));
        }

        PrimitiveType named(String name) {
            Types.PrimitiveBuilder<PrimitiveType> type =
                    Types.optional(physical).as(logical);
            return (physical == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY ? type.length(WIDE_DECIMAL_BYTES) : type)
                    .named(name);
        }
    }

    private final Column column;
    private final Leaf leaf;

    ParquetColumn(Column column) {
        this.column = column;
        this.leaf = leafOf(column);
    }

    private static Leaf leafOf(Column column) {
        return switch (column.type()) {
            case BOOLEAN -> Leaf.of(PrimitiveTypeName.BOOLEAN, null, Boolean::valueOf);
            case INT16 ->
                Leaf.of(PrimitiveTypeName.INT32, LogicalTypeAnnotation.intType(16), text ->
                        (int) Short.parseShort(text));
            case INT32 -> Leaf.of(PrimitiveTypeName.INT32, null, Integer::valueOf);
            case INT64 -> Leaf.of(PrimitiveTypeName.INT64, null, Long::valueOf);
            case DECIMAL -> decimal(column);
            case FLOAT32 -> Leaf.of(PrimitiveTypeName.FLOAT, null, Float::valueOf);
            case FLOAT64 -> Leaf.of(PrimitiveTypeName.DOUBLE, null, Double::valueOf);
            case DATE -> Leaf.of(PrimitiveTypeName.INT32, LogicalTypeAnnotation.dateType(), IsoTimes::epochDay);
            case TIME ->
                Leaf.of(
                        PrimitiveTypeName.INT64,
                        LogicalTypeAnnotation.timeType(false, TimeUnit.MICROS),
                        IsoTimes::microsOfDay);
            case TIMESTAMP, TIMESTAMP_TZ ->
                Leaf.of(
                        PrimitiveTypeName.INT64,
                        LogicalTypeAnnotation.timestampType(column.type() == ColumnType.TIMESTAMP_TZ, TimeUnit.MICROS),
                        IsoTimes::epochMicros);
            case BINARY ->
                new Leaf(
                        PrimitiveTypeName.BINARY,
                        null,
                        (json, from, to) -> Binary.fromConstantByteArray(JsonBytes.binary(json, from, to)));
            case TEXT -> text();
        };
    }

    private static Leaf text() {
        return new Leaf(PrimitiveTypeName.BINARY, LogicalTypeAnnotation.stringType(), (json, from, to) -> {
            JsonBuffer text = new JsonBuffer(to - from);
            JsonBytes.unescape(json, from, to, text);
            return Binary.fromConstantByteArray(text.array(), 0, text.size());
        });
    }

    /** PostgreSQL allows a scale below 0 or above the precision. Parquet does not, so the type is widened. */
    private static Leaf decimal(Column column) {
        if (column.precision() == null) {
            return text();
        }
        int declaredScale = Objects.requireNonNullElse(column.scale(), 0);
        int scale = Math.max(declaredScale, 0);
        int precision = Math.max(column.precision() - declaredScale, 0) + scale;
        if (precision > MAX_DECIMAL_DIGITS) {
            return text();
        }
        LogicalTypeAnnotation logical = LogicalTypeAnnotation.decimalType(scale, precision);
        if (precision <= MAX_INT_DIGITS) {
            return Leaf.of(
                    PrimitiveTypeName.INT32,
                    logical,
                    text -> unscaled(text, precision, scale).intValueExact());
        }
        return precision <= MAX_LONG_DIGITS
                ? Leaf.of(
                        PrimitiveTypeName.INT64,
                        logical,
                        text -> unscaled(text, precision, scale).longValueExact())
                : Leaf.of(
                        PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY,
                        logical,
                        text -> signExtended(unscaled(text, precision, scale).toBigIntegerExact()));
    }

    private static BigDecimal unscaled(String text, int precision, int scale) {
        BigDecimal unscaled = new BigDecimal(text).movePointRight(scale).setScale(0, RoundingMode.UNNECESSARY);
        if (unscaled.precision() > precision) {
            throw new ArithmeticException("More digits than declared");
        }
        return unscaled;
    }

    private static Binary signExtended(BigInteger number) {
        byte[] shortest = number.toByteArray();
        byte[] fixed = new byte[WIDE_DECIMAL_BYTES];
        Arrays.fill(fixed, (byte) (number.signum() < 0 ? -1 : 0));
        System.arraycopy(shortest, 0, fixed, fixed.length - shortest.length, shortest.length);
        return Binary.fromConstantByteArray(fixed);
    }

    String name() {
        return column.name();
    }

    Type type() {
        return column.array()
                ? Types.optionalList().element(leaf.named("element")).named(column.name())
                : leaf.named(column.name());
    }

    /** The extremes of text would stay in memory until the footer, at any size; those of floats mislead about NaN. */
    boolean hasStatistics() {
        return switch (leaf.physical()) {
            case BINARY, FLOAT, DOUBLE -> false;
            default -> !column.array();
        };
    }

    /** Returns false, having written nothing, if the type cannot hold the value. */
    boolean write(byte[] json, int from, int to, ColumnWriter out) {
        if (column.array()) {
            return writeList(json, from, to, out);
        }
        Object value = parse(json, from, to);
        if (value != null) {
            write(value, 0, PRESENT, out);
        }
        return value != null;
    }

    void writeNull(ColumnWriter out) {
        out.writeNull(0, NULL);
    }

    private boolean writeList(byte[] json, int from, int to, ColumnWriter out) {
        if (json[from] != '[') {
            return false;
        }
        // Parsed twice and not kept, since an object for each of a million elements would outweigh the row.
        for (int at = from + 1; at < to - 1; at = JsonBytes.endOfValue(json, at) + 1) {
            if (!JsonBytes.isNull(json, at) && parse(json, at, JsonBytes.endOfValue(json, at)) == null) {
                return false;
            }
        }
        if (to - from == "[]".length()) {
            out.writeNull(0, PRESENT);
        }
        for (int at = from + 1; at < to - 1; at = JsonBytes.endOfValue(json, at) + 1) {
            int repetition = at == from + 1 ? 0 : 1;
            if (JsonBytes.isNull(json, at)) {
                out.writeNull(repetition, NULL_ELEMENT);
            } else {
                write(leaf.parser().parse(json, at, JsonBytes.endOfValue(json, at)), repetition, ELEMENT, out);
            }
        }
        return true;
    }

    private @Nullable Object parse(byte[] json, int from, int to) {
        try {
            return json[from] == '[' ? null : leaf.parser().parse(json, from, to);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException unfit) {
            return null;
        }
    }

    private void write(Object value, int repetition, int definition, ColumnWriter out) {
        switch (leaf.physical()) {
            case BOOLEAN -> out.write((boolean) value, repetition, definition);
            case INT32 -> out.write((int) value, repetition, definition);
            case INT64 -> out.write((long) value, repetition, definition);
            case FLOAT -> out.write((float) value, repetition, definition);
            case DOUBLE -> out.write((double) value, repetition, definition);
            default -> out.write((Binary) value, repetition, definition);
        }
    }
}
