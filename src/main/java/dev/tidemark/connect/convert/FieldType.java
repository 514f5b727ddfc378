package dev.tidemark.connect.convert;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.client.ServiceClient;
import java.io.StringWriter;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** A column's type in Connect, with the way to read its values. A column gets a logical type only if its values fit. */
record FieldType(Supplier<SchemaBuilder> builder, Reader reader) {
    static final FieldType TEXT = new FieldType(SchemaBuilder::string, FieldType::text);

    private static final int MILLISECOND_DIGITS = 3;
    private static final int NANOS_PER_MILLI = 1_000_000;

    interface Reader {
        /** Reads the current token, which is not null. */
        Object read(JsonParser json);
    }

    /** What Connect's type can hold of a value, together with the value's whole text. */
    record Cut(@Nullable Object value, String exact) {}

    /** The value is legal in the source, but not in Connect's type. */
    static final class Unfit extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    static FieldType of(RemoteRun.SourceColumn column, boolean inKey, boolean cutToMillis) {
        // Two keys that differ only in what would be cut off must stay two.
        boolean mayCut = !inKey && !column.array();
        Integer digits = column.fractionDigits();
        boolean inMillis = (digits != null && digits <= MILLISECOND_DIGITS) || (cutToMillis && mayCut);
        FieldType scalar = switch (column.type()) {
            case "BOOLEAN" -> new FieldType(SchemaBuilder::bool, JsonParser::getBooleanValue);
            case "INT16" -> new FieldType(SchemaBuilder::int16, JsonParser::getShortValue);
            case "INT32" -> new FieldType(SchemaBuilder::int32, JsonParser::getIntValue);
            case "INT64" -> new FieldType(SchemaBuilder::int64, JsonParser::getLongValue);
            // Parsing the text covers "NaN" and the infinities, and keeps the sign of -0.
            case "FLOAT32" -> new FieldType(SchemaBuilder::float32, json -> Float.valueOf(json.getString()));
            case "FLOAT64" -> new FieldType(SchemaBuilder::float64, json -> Double.valueOf(json.getString()));
            case "BINARY" -> new FieldType(SchemaBuilder::bytes, JsonParser::getBinaryValue);
            case "DECIMAL" -> decimal(column.precision(), column.scale());
            case "DATE" -> temporal(Date::builder, text -> LocalDate.parse(text).atStartOfDay());
            case "TIME" ->
                inMillis ? temporal(Time::builder, text -> LocalTime.parse(text).atDate(LocalDate.EPOCH)) : TEXT;
            case "TIMESTAMP", "TIMESTAMP_TZ" -> inMillis ? temporal(Timestamp::builder, FieldType::utcTimestamp) : TEXT;
            default -> TEXT;
        };
        if (mayCut && column.has("ZERO_DATES")) {
            return scalar.withNullForNoDay();
        }
        return column.array() ? arrayOf(scalar) : scalar;
    }

    Schema schema(boolean optional) {
        return optional ? builder.get().optional().build() : builder.get().build();
    }

    /** A date such as 0000-00-00 names no day, so it becomes null, as it does in a target. */
    private FieldType withNullForNoDay() {
        return new FieldType(builder, json -> {
            try {
                return reader.read(json);
            } catch (DateTimeException noDay) {
                return new Cut(null, json.getString());
            }
        });
    }

    /** Connect's Decimal has one scale for all values, which an unbounded decimal has not. */
    private static FieldType decimal(@Nullable Integer precision, @Nullable Integer declaredScale) {
        if (precision == null) {
            return TEXT;
        }
        int scale = Objects.requireNonNullElse(declaredScale, 0);
        return new FieldType(
                () -> Decimal.builder(scale).parameter("connect.decimal.precision", precision.toString()), json -> {
                    if (!json.currentToken().isNumeric()) {
                        throw new Unfit();
                    }
                    return json.getDecimalValue().setScale(scale, RoundingMode.UNNECESSARY);
                });
    }

    @SuppressWarnings("JavaUtilDate") // Connect's logical types take nothing else.
    private static FieldType temporal(Supplier<SchemaBuilder> builder, Function<String, LocalDateTime> parser) {
        return new FieldType(builder, json -> {
            String text = json.getString();
            LocalDateTime exact = parser.apply(text);
            java.util.Date value =
                    new java.util.Date(exact.toInstant(ZoneOffset.UTC).toEpochMilli());
            return exact.get(ChronoField.NANO_OF_SECOND) % NANOS_PER_MILLI == 0 ? value : new Cut(value, text);
        });
    }

    private static LocalDateTime utcTimestamp(String text) {
        return LocalDateTime.parse(text.endsWith("Z") ? text.substring(0, text.length() - 1) : text);
    }

    private static FieldType arrayOf(FieldType element) {
        return new FieldType(() -> SchemaBuilder.array(element.schema(true)), json -> {
            if (!json.isExpectedStartArrayToken()) {
                throw new Unfit();
            }
            List<@Nullable Object> elements = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                if (json.isExpectedStartArrayToken()) {
                    throw new Unfit();
                }
                elements.add(json.hasToken(JsonToken.VALUE_NULL) ? null : element.reader.read(json));
            }
            return elements;
        });
    }

    /** Keeps the service's own spelling, which for an array is its JSON. */
    private static String text(JsonParser json) {
        if (!json.isExpectedStartArrayToken()) {
            return json.getString();
        }
        StringWriter text = new StringWriter();
        try (JsonGenerator copy = ServiceClient.JSON.createGenerator(text)) {
            do {
                if (json.currentToken().isNumeric()) {
                    copy.writeNumber(json.getString());
                } else {
                    copy.copyCurrentEvent(json);
                }
            } while (!copy.streamWriteContext().inRoot() && json.nextToken() != null);
        }
        return text.toString();
    }
}
