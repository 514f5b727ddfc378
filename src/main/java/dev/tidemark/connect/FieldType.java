package dev.tidemark.connect;

import java.io.StringWriter;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

    private static final Pattern FRACTION_DIGITS = Pattern.compile("^(?:timestamp|time|datetime)\\w*(?:\\((\\d)\\))?");
    private static final int NANOS_PER_MILLI = 1_000_000;

    interface Reader {
        /** Reads the current token, which is not null. */
        Object read(JsonParser json);
    }

    /** A time without its microseconds, and its whole text. */
    record Cut(Object value, String exact) {}

    /** The value is legal in the source, but not in Connect's type. */
    static final class Unfit extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    static FieldType of(RemoteRun.SourceColumn column, String vendor, boolean cutToMillis) {
        boolean inMillis = fitsMillis(column.sourceType(), vendor) || (cutToMillis && !column.array());
        FieldType scalar = switch (column.type()) {
            case "BOOLEAN" -> new FieldType(SchemaBuilder::bool, JsonParser::getBooleanValue);
            case "INT16" -> new FieldType(SchemaBuilder::int16, JsonParser::getShortValue);
            case "INT32" -> new FieldType(SchemaBuilder::int32, JsonParser::getIntValue);
            case "INT64" -> new FieldType(SchemaBuilder::int64, JsonParser::getLongValue);
            // By way of the text, which covers "NaN" and the infinities, and keeps the sign of -0.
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
        return column.array() ? arrayOf(scalar) : scalar;
    }

    Schema schema(boolean optional) {
        return optional ? builder.get().optional().build() : builder.get().build();
    }

    /** With no digits declared, PostgreSQL keeps six and MySQL none. */
    private static boolean fitsMillis(String sourceType, String vendor) {
        Matcher declared = FRACTION_DIGITS.matcher(sourceType.toLowerCase(Locale.ROOT));
        if (!declared.find()) {
            return false;
        }
        return declared.group(1) == null
                ? vendor.equals("mysql") || vendor.equals("mariadb")
                : Integer.parseInt(declared.group(1)) <= 3;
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

    /** The service's own spelling; for an array, its JSON. */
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
