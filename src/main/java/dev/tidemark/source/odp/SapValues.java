package dev.tidemark.source.odp;

import dev.tidemark.input.Moment;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Turns the text of a value in an OData V2 feed into Tidemark's JSON. */
final class SapValues {
    private static final String TICKS_START = "/Date(";
    private static final String TICKS_END = ")/";
    private static final int MAX_DECIMAL_PLACES = 7000;
    private static final Duration DAY = Duration.ofDays(1);

    private SapValues() {}

    static void write(Column column, String text, JsonBuffer out) {
        if (column.type() == ColumnType.TEXT || column.type() == ColumnType.BINARY) {
            out.putString(column.type() == ColumnType.TEXT ? text : canonicalBase64(column, text));
            return;
        }
        try {
            writeTyped(column, text.strip(), out);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw unreadable(column);
        }
    }

    private static void writeTyped(Column column, String text, JsonBuffer out) {
        if (text.isEmpty()) {
            out.putNull();
            return;
        }
        switch (column.type()) {
            case BOOLEAN -> {
                if (!text.equals("true") && !text.equals("false")) {
                    throw unreadable(column);
                }
                putRaw(text, out);
            }
            case INT16, INT32, INT64 -> out.putLong(Long.parseLong(signFirst(text)));
            case DECIMAL -> putRaw(decimal(text, column.scale()), out);
            case FLOAT32, FLOAT64 -> putRaw(floating(text), out);
            case TIME -> out.putString(time(text));
            default -> writeMoment(column, text, out);
        }
    }

    /** ABAP writes the minus last. */
    private static String signFirst(String number) {
        return number.endsWith("-") ? "-" + number.substring(0, number.length() - 1) : number;
    }

    /** Pads a number to the declared scale, so that a key has one spelling. No digit is dropped. */
    private static String decimal(String text, @Nullable Integer scale) {
        BigDecimal number = new BigDecimal(signFirst(text));
        if (Math.abs((long) number.scale()) > MAX_DECIMAL_PLACES) {
            throw new ArithmeticException("No ABAP type has this exponent");
        }
        if (scale != null && number.scale() != scale) {
            number = number.setScale(Math.max(scale, number.stripTrailingZeros().scale()));
        }
        return number.toPlainString();
    }

    private static String floating(String text) {
        return switch (text) {
            case "NaN" -> "\"NaN\"";
            case "INF", "Infinity" -> "\"Infinity\"";
            case "-INF", "-Infinity" -> "\"-Infinity\"";
            default -> new BigDecimal(signFirst(text)).toString();
        };
    }

    private static String time(String text) {
        Duration sinceMidnight = Duration.parse(text);
        return sinceMidnight.equals(DAY)
                ? "24:00:00"
                : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(sinceMidnight.toNanos()));
    }

    private static void writeMoment(Column column, String text, JsonBuffer out) {
        if (text.charAt(0) == '0' && text.chars().allMatch(digit -> digit == '0' || digit == '.')) {
            out.putNull();
            return;
        }
        Instant instant = text.startsWith(TICKS_START) && text.endsWith(TICKS_END)
                ? ticks(text.substring(TICKS_START.length(), text.length() - TICKS_END.length()))
                : Moment.read(text).orElseThrow(() -> unreadable(column)).instant(ZoneOffset.UTC);
        LocalDateTime utc = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
        if (column.type() == ColumnType.DATE) {
            out.putString(utc.toLocalDate().toString());
        } else {
            String zone = column.type() == ColumnType.TIMESTAMP_TZ ? "Z" : "";
            out.putString(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(utc) + zone);
        }
    }

    /** Reads milliseconds on the local clock, then that clock's offset in minutes if it is not UTC. */
    private static Instant ticks(String text) {
        int offset = Math.max(text.lastIndexOf('+'), text.lastIndexOf('-'));
        return offset <= 0
                ? Instant.ofEpochMilli(Long.parseLong(text))
                : Instant.ofEpochMilli(Long.parseLong(text, 0, offset, 10))
                        .minus(Duration.ofMinutes(Integer.parseInt(text, offset, text.length(), 10)));
    }

    private static String canonicalBase64(Column column, String text) {
        try {
            return Base64.getEncoder().encodeToString(Base64.getDecoder().decode(text.replaceAll("\\s", "")));
        } catch (IllegalArgumentException e) {
            throw unreadable(column);
        }
    }

    private static void putRaw(String json, JsonBuffer out) {
        out.put(json.getBytes(StandardCharsets.US_ASCII));
    }

    private static Problem unreadable(Column column) {
        return ProblemCode.INVALID_VALUE.because("SAP sent a value for '" + column.name() + "' that is no "
                + column.sourceType() + ". Correct it in SAP, or leave the column out.");
    }
}
