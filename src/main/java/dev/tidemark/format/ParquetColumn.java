package dev.tidemark.format;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.Objects;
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
    private static final int WIDE_DECIMAL_BYTES = ParquetPages.widthOf(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY);

    // Definition levels. A list's count its three nested fields; a scalar is either NULL or PRESENT.
    private static final int NULL = 0;
    private static final int PRESENT = 1;
    private static final int NULL_ELEMENT = 2;
    private static final int ELEMENT = 3;

    /** Appends a value for {@link ParquetPages#plain}, or throws if the type cannot hold it. */
    private interface Encoder {
        void put(byte[] json, int from, int to, JsonBuffer out);
    }

    /** Gives a value's bits, or throws. */
    private interface Parser {
        long parse(byte[] json, int from, int to);
    }

    private record Leaf(
            PrimitiveTypeName physical, @Nullable LogicalTypeAnnotation logical, Encoder encoder) {

        static Leaf of(PrimitiveTypeName physical, @Nullable LogicalTypeAnnotation logical, Parser parser) {
            int width = ParquetPages.widthOf(physical);
            return new Leaf(
                    physical, logical, (json, from, to, out) -> out.putWord(parser.parse(json, from, to), width));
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
            case BOOLEAN ->
                Leaf.of(PrimitiveTypeName.BOOLEAN, null, (json, from, to) -> JsonBytes.isTrue(json, from) ? 1 : 0);
            case INT16 -> Leaf.of(PrimitiveTypeName.INT32, LogicalTypeAnnotation.intType(16), JsonNumbers::int16);
            case INT32 -> Leaf.of(PrimitiveTypeName.INT32, null, JsonNumbers::int32);
            case INT64 -> Leaf.of(PrimitiveTypeName.INT64, null, JsonNumbers::integer);
            case DECIMAL -> decimal(column);
            case FLOAT32 -> Leaf.of(PrimitiveTypeName.FLOAT, null, JsonNumbers::floatBits);
            case FLOAT64 -> Leaf.of(PrimitiveTypeName.DOUBLE, null, JsonNumbers::doubleBits);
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
            case BINARY -> withLength(null, (json, from, to, out) -> out.put(JsonBytes.binary(json, from, to)));
            case TEXT -> text();
        };
    }

    private static Leaf text() {
        return withLength(LogicalTypeAnnotation.stringType(), JsonBytes::unescape);
    }

    private static Leaf withLength(@Nullable LogicalTypeAnnotation logical, Encoder content) {
        return new Leaf(PrimitiveTypeName.BINARY, logical, (json, from, to, out) -> {
            int start = out.size();
            out.reserve(Integer.BYTES + to - from);
            out.putWord(0, Integer.BYTES);
            content.put(json, from, to, out);
            Words.setInt(out.array(), start, out.size() - start - Integer.BYTES);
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
        if (precision <= JsonNumbers.LONG_DIGITS) {
            return Leaf.of(
                    precision <= MAX_INT_DIGITS ? PrimitiveTypeName.INT32 : PrimitiveTypeName.INT64,
                    logical,
                    (json, from, to) -> JsonNumbers.unscaled(json, from, to, precision, scale));
        }
        return new Leaf(
                PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY,
                logical,
                (json, from, to, out) -> out.put(signExtended(
                        JsonNumbers.decimal(json, from, to, precision, scale).unscaledValue())));
    }

    private static byte[] signExtended(BigInteger number) {
        byte[] shortest = number.toByteArray();
        byte[] fixed = new byte[WIDE_DECIMAL_BYTES];
        Arrays.fill(fixed, (byte) (number.signum() < 0 ? -1 : 0));
        System.arraycopy(shortest, 0, fixed, fixed.length - shortest.length, shortest.length);
        return fixed;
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
    boolean write(byte[] json, int from, int to, ParquetPages out) {
        int before = out.plain().size();
        try {
            if (column.array()) {
                writeList(json, from, to, out);
            } else {
                put(json, from, to, out);
                out.add(0, PRESENT);
            }
            return true;
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException unfit) {
            out.plain().truncate(before);
            return false;
        }
    }

    void writeNull(ParquetPages out) {
        out.add(0, NULL);
    }

    private void writeList(byte[] json, int from, int to, ParquetPages out) {
        if (json[from] != '[') {
            throw new IllegalArgumentException("No list");
        }
        // Levels cannot be taken back, so they follow once every element has fitted.
        for (int at = from + 1; at < to - 1; at = JsonBytes.endOfValue(json, at) + 1) {
            if (!JsonBytes.isNull(json, at)) {
                put(json, at, JsonBytes.endOfValue(json, at), out);
            }
        }
        if (to - from == "[]".length()) {
            out.add(0, PRESENT);
        }
        for (int at = from + 1; at < to - 1; at = JsonBytes.endOfValue(json, at) + 1) {
            out.add(at == from + 1 ? 0 : 1, JsonBytes.isNull(json, at) ? NULL_ELEMENT : ELEMENT);
        }
    }

    private void put(byte[] json, int from, int to, ParquetPages out) {
        if (json[from] == '[') {
            throw new IllegalArgumentException("One dimension too many");
        }
        leaf.encoder().put(json, from, to, out.plain());
    }
}
