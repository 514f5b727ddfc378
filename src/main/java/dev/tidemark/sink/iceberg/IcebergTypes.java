package dev.tidemark.sink.iceberg;

import dev.tidemark.format.IsoTimes;
import dev.tidemark.format.JsonBytes;
import dev.tidemark.format.JsonNumbers;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.apache.avro.util.Utf8;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The Iceberg type of each column, and how its JSON values become Iceberg's internal ones. */
final class IcebergTypes {
    private static final int MOST_DECIMAL_DIGITS = 38;

    /** Gives null for a value that the type cannot hold. */
    interface ValueParser {
        @Nullable
        Object parse(byte[] json, int from, int to);
    }

    private IcebergTypes() {}

    static Type of(Column column) {
        Type element = switch (column.type()) {
            case BOOLEAN -> Types.BooleanType.get();
            case INT16, INT32 -> Types.IntegerType.get();
            case INT64 -> Types.LongType.get();
            case DECIMAL -> decimal(column);
            case FLOAT32 -> Types.FloatType.get();
            case FLOAT64 -> Types.DoubleType.get();
            case DATE -> Types.DateType.get();
            // Spark cannot open a table that has a column of Iceberg's type time.
            case TIME -> Types.StringType.get();
            case TIMESTAMP -> Types.TimestampType.withoutZone();
            case TIMESTAMP_TZ -> Types.TimestampType.withZone();
            case BINARY -> Types.BinaryType.get();
            case TEXT -> column.has(ColumnTrait.UUID) ? Types.UUIDType.get() : Types.StringType.get();
        };
        return column.array() ? Types.ListType.ofOptional(0, element) : element;
    }

    /** Whether a column of the first type takes every value of the second as it is. */
    static boolean holds(Type stored, Type wanted) {
        if (stored.isListType() && wanted.isListType()) {
            return holds(stored.asListType().elementType(), wanted.asListType().elementType());
        }
        return stored.isPrimitiveType()
                && wanted.isPrimitiveType()
                && TypeUtil.isPromotionAllowed(wanted, stored.asPrimitiveType());
    }

    /** @param stored a type that {@link #holds} the column's own */
    static ValueParser parser(Column column, Type stored) {
        if (stored.isListType()) {
            ValueParser element = checked(scalar(column, stored.asListType().elementType()));
            return (json, from, to) -> list(element, json, from, to);
        }
        return checked(scalar(column, stored));
    }

    /** For a value that is only written. Text stays UTF-8, and so equals no text that is read from a file. */
    static ValueParser parserForWriting(Column column, Type stored) {
        return stored.typeId() == Type.TypeID.STRING ? checked(IcebergTypes::utf8) : parser(column, stored);
    }

    private static ValueParser checked(ValueParser parser) {
        return (json, from, to) -> {
            try {
                return json[from] == '[' ? null : parser.parse(json, from, to);
            } catch (IllegalArgumentException | ArithmeticException | DateTimeException unfit) {
                return null;
            }
        };
    }

    private static Utf8 utf8(byte[] json, int from, int to) {
        JsonBuffer text = new JsonBuffer(to - from);
        JsonBytes.unescape(json, from, to, text);
        return new Utf8(text.array()).setByteLength(text.size());
    }

    /** PostgreSQL allows a scale below 0 or above the precision. Iceberg does not, so the type is widened. */
    private static Type decimal(Column column) {
        if (column.precision() == null) {
            return Types.StringType.get();
        }
        int declaredScale = Objects.requireNonNullElse(column.scale(), 0);
        int scale = Math.max(declaredScale, 0);
        int precision = Math.max(column.precision() - declaredScale, 0) + scale;
        return precision > MOST_DECIMAL_DIGITS ? Types.StringType.get() : Types.DecimalType.of(precision, scale);
    }

    private static ValueParser scalar(Column column, Type type) {
        return switch (type.typeId()) {
            case BOOLEAN -> (json, from, to) -> json[from] == 't';
            case INTEGER -> (json, from, to) -> Math.toIntExact(JsonNumbers.integer(json, from, to));
            case LONG -> JsonNumbers::integer;
            case FLOAT -> ascii(Float::valueOf);
            case DOUBLE ->
                column.type() == ColumnType.FLOAT32
                        ? ascii(text -> (double) Float.parseFloat(text))
                        : ascii(Double::valueOf);
            case DECIMAL -> exact((Types.DecimalType) type);
            case DATE -> finite(IsoTimes::epochDay);
            case TIMESTAMP -> finite(IsoTimes::epochMicros);
            case UUID -> ascii(UUID::fromString);
            case BINARY -> (json, from, to) -> ByteBuffer.wrap(JsonBytes.binary(json, from, to));
            default -> (json, from, to) -> utf8(json, from, to).toString();
        };
    }

    private static ValueParser ascii(Function<String, Object> parser) {
        return (json, from, to) -> parser.apply(JsonBytes.ascii(json, from, to));
    }

    private static ValueParser exact(Types.DecimalType type) {
        int precision = type.precision();
        int scale = type.scale();
        return precision > JsonNumbers.LONG_DIGITS
                ? (json, from, to) -> JsonNumbers.decimal(json, from, to, precision, scale)
                : (json, from, to) -> BigDecimal.valueOf(JsonNumbers.unscaled(json, from, to, precision, scale), scale);
    }

    private static ValueParser finite(ValueParser parser) {
        return (json, from, to) -> IsoTimes.isInfinite(json, from, to) ? null : parser.parse(json, from, to);
    }

    private static @Nullable Object list(ValueParser element, byte[] json, int from, int to) {
        if (json[from] != '[') {
            return null;
        }
        List<@Nullable Object> values = new ArrayList<>();
        for (int at = from + 1; at < to - 1; at = JsonBytes.endOfValue(json, at) + 1) {
            boolean isNull = JsonBytes.isNull(json, at);
            Object value = isNull ? null : element.parse(json, at, JsonBytes.endOfValue(json, at));
            if (value == null && !isNull) {
                return null;
            }
            values.add(value);
        }
        return values;
    }
}
