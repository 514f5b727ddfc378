package dev.tidemark.sink.iceberg;

import dev.tidemark.format.IsoTimes;
import dev.tidemark.format.JsonBytes;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The Iceberg type of each column, and how its JSON values become Iceberg's internal ones. */
final class IcebergTypes {
    private static final int MOST_DECIMAL_DIGITS = 38;
    private static final long MICROS_A_DAY = 86_400_000_000L;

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
            case TIME -> column.has(ColumnTrait.ELAPSED) ? Types.StringType.get() : Types.TimeType.get();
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
        ValueParser element =
                scalar(column, stored.isListType() ? stored.asListType().elementType() : stored);
        ValueParser checked = (json, from, to) -> {
            try {
                return json[from] == '[' ? null : element.parse(json, from, to);
            } catch (IllegalArgumentException | ArithmeticException | DateTimeException unfit) {
                return null;
            }
        };
        return stored.isListType() ? (json, from, to) -> list(checked, json, from, to) : checked;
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
            case INTEGER -> ascii(Integer::valueOf);
            case LONG -> ascii(Long::valueOf);
            case FLOAT -> ascii(Float::valueOf);
            case DOUBLE ->
                column.type() == ColumnType.FLOAT32
                        ? ascii(text -> (double) Float.parseFloat(text))
                        : ascii(Double::valueOf);
            case DECIMAL -> ascii(text -> exact(text, (Types.DecimalType) type));
            case DATE -> ascii(text -> IsoTimes.epochDay(finite(text)));
            case TIME -> ascii(IcebergTypes::timeOfDay);
            case TIMESTAMP -> ascii(text -> IsoTimes.epochMicros(finite(text)));
            case UUID -> ascii(UUID::fromString);
            case BINARY -> (json, from, to) -> ByteBuffer.wrap(JsonBytes.binary(json, from, to));
            default -> IcebergTypes::text;
        };
    }

    private static ValueParser ascii(Function<String, Object> parser) {
        return (json, from, to) -> parser.apply(JsonBytes.ascii(json, from, to));
    }

    private static String text(byte[] json, int from, int to) {
        JsonBuffer text = new JsonBuffer(to - from);
        JsonBytes.unescape(json, from, to, text);
        return new String(text.array(), 0, text.size(), StandardCharsets.UTF_8);
    }

    private static BigDecimal exact(String text, Types.DecimalType type) {
        BigDecimal value = new BigDecimal(text).setScale(type.scale(), RoundingMode.UNNECESSARY);
        if (value.precision() > type.precision()) {
            throw new ArithmeticException("More digits than declared");
        }
        return value;
    }

    private static String finite(String text) {
        if (text.endsWith("infinity")) {
            throw new DateTimeException("Not finite");
        }
        return text;
    }

    private static long timeOfDay(String text) {
        long micros = IsoTimes.microsOfDay(text);
        if (micros == MICROS_A_DAY) {
            throw new DateTimeException("The end of the day");
        }
        return micros;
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
