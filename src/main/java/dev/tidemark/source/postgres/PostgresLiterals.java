package dev.tidemark.source.postgres;

import dev.tidemark.input.Json;
import dev.tidemark.input.Moment;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Reads values in Tidemark's spelling, or a user's, and spells them as PostgreSQL reads them. */
final class PostgresLiterals {
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[+-]?inf(inity)?");
    private static final Pattern INFINITY = Pattern.compile("(?i)-?infinity");
    private static final Pattern END_OF_DAY = Pattern.compile("24:?00(:?00(\\.0+)?)?");
    private static final Pattern MODIFIER = Pattern.compile("\\([^\"()]*\\)(?=[^\"]*$)");

    private PostgresLiterals() {}

    static String of(Column column, String value) {
        try {
            if (column.array()) {
                // Untyped, it takes the column's type, even where the elements are of a domain.
                return PostgresSql.text(
                        value.strip().startsWith("{") ? value : array(column, Json.MAPPER.readTree(value)));
            }
            String input = input(column, value);
            return PostgresSql.text(input) + cast(column, input);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException | JacksonException e) {
            throw misfit(column);
        }
    }

    static Problem misfit(Column column) {
        String example = switch (column.type()) {
            case BOOLEAN -> "true or false";
            case INT16, INT32, INT64 -> "a whole number";
            case DECIMAL, FLOAT32, FLOAT64 -> "a number in its range";
            case DATE -> "a day like 2006-08-04 or 20060804";
            case TIME -> "a time like 11:30:00 or 113000";
            case TIMESTAMP, TIMESTAMP_TZ -> "a time like 2006-08-04T11:30:00Z or 20060804113000";
            case BINARY -> "base64";
            case TEXT -> "a value as PostgreSQL prints that type";
        };
        return ProblemCode.INVALID_VALUE.because("A value does not fit the column '" + column.name() + "', which is "
                + column.sourceType() + ". Give " + (column.array() ? "a JSON array, each element " : "") + example
                + ".");
    }

    /** Whether the column has a type of its own kind, which its values and a domain over it must be cast to. */
    static boolean isNamedType(Column column) {
        return column.type() == ColumnType.TEXT && !column.array() && !PostgresTypes.isString(column);
    }

    private static String cast(Column column, String input) {
        return switch (column.type()) {
            case BOOLEAN -> "::boolean";
            case INT16, INT32, INT64 -> "::bigint";
            case DECIMAL -> "::numeric";
            case FLOAT32 -> "::real";
            case FLOAT64 -> "::float8";
            case DATE -> input.contains(":") ? "::timestamp" : "::date";
            case TIME -> "::time";
            case TIMESTAMP -> "::timestamp";
            case TIMESTAMP_TZ -> "::timestamptz";
            case BINARY -> "::bytea";
            case TEXT -> isNamedType(column) ? "::" + unbounded(column.sourceType()) : stringCast(column);
        };
    }

    /** A constant of the type name would bring the collation "C", and compare otherwise than its column sorts. */
    private static String stringCast(Column column) {
        return column.sourceType().equals("name") ? "::text" : "";
    }

    static String unbounded(String type) {
        String bare = MODIFIER.matcher(type).replaceFirst("");
        // A bare "bit" means bit(1), and an interval's fields cut it as a length would.
        return bare.equals("bit") ? "pg_catalog.bit" : bare.startsWith("interval ") ? "interval" : bare;
    }

    private static String input(Column column, String value) {
        String typed = value.strip();
        return switch (column.type()) {
            case BOOLEAN -> truth(typed);
            case INT16, INT32, INT64 -> Long.toString(new BigDecimal(typed).longValueExact());
            case DECIMAL, FLOAT32, FLOAT64 -> number(typed);
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> INFINITY.matcher(typed).matches() ? typed : moment(column, typed);
            case TIME -> time(typed);
            case BINARY ->
                typed.startsWith("\\x")
                        ? typed
                        : "\\x" + HexFormat.of().formatHex(Base64.getDecoder().decode(typed));
            case TEXT -> text(value);
        };
    }

    private static String text(String value) {
        if (value.indexOf('\0') >= 0) {
            throw new IllegalArgumentException();
        }
        return value;
    }

    private static String truth(String typed) {
        return switch (typed.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "on", "1" -> "true";
            case "false", "f", "no", "n", "off", "0" -> "false";
            default -> throw new IllegalArgumentException();
        };
    }

    private static String number(String typed) {
        if (NOT_FINITE.matcher(typed).matches()) {
            return typed;
        }
        BigDecimal number = new BigDecimal(typed);
        return number.signum() == 0 ? typed : number.toString();
    }

    private static String time(String typed) {
        if (END_OF_DAY.matcher(typed).matches()) {
            return "24:00:00";
        }
        String iso = typed.replaceFirst("^(\\d\\d)(\\d\\d)(\\d\\d)", "$1:$2:$3").replaceFirst("^\\d:", "0$0");
        return DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.parse(iso));
    }

    /** A time without an offset is UTC, and one with an offset is moved to UTC. */
    private static String moment(Column column, String typed) {
        Moment moment = Moment.read(typed).orElseThrow(IllegalArgumentException::new);
        LocalDateTime utc = LocalDateTime.ofInstant(moment.instant(ZoneOffset.UTC), ZoneOffset.UTC);
        int year = utc.getYear();
        String day = String.format(
                Locale.ROOT, "%04d-%02d-%02d", year > 0 ? year : 1 - year, utc.getMonthValue(), utc.getDayOfMonth());
        boolean dayAlone = column.type() == ColumnType.DATE && utc.toLocalTime().equals(LocalTime.MIDNIGHT);
        return day
                + (dayAlone ? "" : " " + DateTimeFormatter.ISO_LOCAL_TIME.format(utc))
                + (column.type() == ColumnType.TIMESTAMP_TZ ? "+00" : "")
                + (year > 0 ? "" : " BC");
    }

    private static String array(Column column, JsonNode json) {
        if (!json.isArray()) {
            throw new IllegalArgumentException();
        }
        return json.valueStream().map(part -> element(column, part)).collect(Collectors.joining(",", "{", "}"));
    }

    private static String element(Column column, JsonNode json) {
        if (json.isNull()) {
            return "NULL";
        }
        if (json.isArray()) {
            return array(column, json);
        }
        String input = input(column, json.isString() ? json.stringValue() : json.toString());
        return '"' + input.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
