package dev.tidemark.sink.postgres;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a PostgreSQL type can hold, read from its name as {@code format_type} spells it.
 *
 * @param size the characters of a text, the digits before a decimal point, or the significant digits of a float
 * @param scale the digits behind the point of a number or a second
 */
public record SqlType(Family family, int size, int scale, boolean array) {
    private static final int ANY = Integer.MAX_VALUE;
    private static final int MICROSECONDS = 6;
    /** An interval that ends in one of these drops all finer fields. */
    private static final List<String> COARSE_FIELDS = List.of("minute", "hour", "day", "month", "year");

    private static final Pattern MODIFIER = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");

    public enum Family {
        WHOLE,
        DECIMAL,
        FLOAT,
        TEXT,
        PADDED_TEXT,
        /** Drops what is too long, with no error. */
        CUT_TEXT,
        BOOLEAN,
        BINARY,
        DATE,
        TIME,
        TIME_TZ,
        INTERVAL,
        TIMESTAMP,
        TIMESTAMP_TZ,
        OTHER
    }

    public static SqlType of(String spelt) {
        Matcher modifier = MODIFIER.matcher(spelt);
        boolean limited = modifier.find();
        int first = limited ? Integer.parseInt(modifier.group(1)) : ANY;
        int second = limited && modifier.group(2) != null ? Integer.parseInt(modifier.group(2)) : 0;
        int fraction = Math.min(first, MICROSECONDS);
        boolean array = spelt.endsWith("[]");
        String name = modifier.replaceFirst("").replace("[]", "");
        if (name.equals("interval") || name.startsWith("interval ")) {
            int coarseness = COARSE_FIELDS.indexOf(name.substring(name.lastIndexOf(' ') + 1)) + 1;
            return new SqlType(Family.INTERVAL, 0, coarseness == 0 ? fraction : -coarseness, array);
        }
        return switch (name) {
            case "smallint" -> new SqlType(Family.WHOLE, 5, 0, array);
            case "integer" -> new SqlType(Family.WHOLE, 10, 0, array);
            case "bigint" -> new SqlType(Family.WHOLE, 19, 0, array);
            case "numeric" -> new SqlType(Family.DECIMAL, first - second, limited ? second : ANY, array);
            case "money" -> new SqlType(Family.DECIMAL, 17, 2, array);
            case "real" -> new SqlType(Family.FLOAT, 6, 0, array);
            case "double precision" -> new SqlType(Family.FLOAT, 15, 0, array);
            case "text", "character varying" -> new SqlType(Family.TEXT, first, 0, array);
            case "character", "bpchar" -> new SqlType(Family.PADDED_TEXT, first, 0, array);
            case "name", "\"char\"" -> new SqlType(Family.CUT_TEXT, name.equals("name") ? 63 : 1, 0, array);
            case "boolean" -> new SqlType(Family.BOOLEAN, 0, 0, array);
            case "bytea" -> new SqlType(Family.BINARY, 0, 0, array);
            case "date" -> new SqlType(Family.DATE, 0, 0, array);
            case "time without time zone" -> new SqlType(Family.TIME, 0, fraction, array);
            case "time with time zone" -> new SqlType(Family.TIME_TZ, 0, fraction, array);
            case "timestamp without time zone" -> new SqlType(Family.TIMESTAMP, 0, fraction, array);
            case "timestamp with time zone" -> new SqlType(Family.TIMESTAMP_TZ, 0, fraction, array);
            default -> new SqlType(Family.OTHER, 0, 0, array);
        };
    }

    /** The type for a column whose own type the target lacks. */
    static String standIn(Column column) {
        String element = switch (column.type()) {
            case BOOLEAN -> "boolean";
            case INT16 -> "smallint";
            case INT32 -> "integer";
            case INT64 -> "bigint";

            case DECIMAL ->
                column.has(ColumnTrait.EXCESS_DIGITS) ? "numeric" : decimal(column.precision(), column.scale());
            case FLOAT32 -> "real";
            case FLOAT64 -> "double precision";
            case DATE -> "date";

            case TIME -> column.has(ColumnTrait.ELAPSED) ? "interval" : "time without time zone";
            case TIMESTAMP -> "timestamp without time zone";
            case TIMESTAMP_TZ -> "timestamp with time zone";
            case BINARY -> "bytea";
            case TEXT -> "text";
        };
        return column.array() ? element + "[]" : element;
    }

    private static String decimal(@Nullable Integer precision, @Nullable Integer scale) {
        boolean portable = precision != null && scale != null && scale >= 0 && scale <= precision;
        return portable ? "numeric(" + precision + "," + scale + ")" : "numeric";
    }

    /** The type with which a column is created. A limit on a text would only have to be raised later. */
    static String declared(String spelt) {
        return of(spelt).family == Family.TEXT ? widest(spelt) : spelt;
    }

    /** The widest type of the same kind, for a column that several sources fill. */
    public static String widest(String spelt) {
        SqlType type = of(spelt);
        String brackets = type.array ? "[]" : "";
        return switch (type.family) {
            case WHOLE -> "bigint" + brackets;
            case TEXT -> "text" + brackets;
            case INTERVAL -> "interval" + brackets;
            case DECIMAL, TIME, TIME_TZ, TIMESTAMP, TIMESTAMP_TZ ->
                MODIFIER.matcher(spelt).replaceFirst("");
            default -> spelt;
        };
    }

    /** Whether every value of the other type is certain to fit this one. */
    boolean holds(SqlType other) {
        if (takesAnything()) {
            return true;
        }
        boolean kindFits = family == other.family
                || (family == Family.DECIMAL && other.family == Family.WHOLE)
                || (family == Family.TEXT && other.family == Family.PADDED_TEXT)
                || (family == Family.INTERVAL && other.family == Family.TIME)
                || (family == Family.TIMESTAMP && other.family == Family.DATE);
        return family != Family.OTHER && kindFits && array == other.array && size >= other.size && scale >= other.scale;
    }

    /** Whether a value of the other type is either stored as it is or refused: never rounded or cut unnoticed. */
    boolean keepsExact(SqlType other) {
        if (isText() && !array) {
            return true;
        }
        if (family == Family.OTHER || other.family == Family.OTHER) {
            return true;
        }
        if (array != other.array) {
            return false;
        }
        return switch (family) {
            case WHOLE -> other.isExactNumber() && (other.scale <= 0 || other.scale == ANY);
            case DECIMAL -> other.isExactNumber() ? scale >= other.scale : other.family == Family.FLOAT && scale == ANY;
            case FLOAT -> (other.isExactNumber() || other.family == family) && size >= (long) other.size + other.scale;
            case TIMESTAMP, TIMESTAMP_TZ -> other.isDayOrMoment() && scale >= other.scale;
            default -> isText() || holds(other);
        };
    }

    public boolean isDayOrMoment() {
        return !array && (family == Family.DATE || family == Family.TIMESTAMP || family == Family.TIMESTAMP_TZ);
    }

    private boolean takesAnything() {
        return family == Family.TEXT && size == ANY && !array;
    }

    boolean isText() {
        return family == Family.TEXT || family == Family.PADDED_TEXT;
    }

    boolean isExactNumber() {
        return family == Family.WHOLE || family == Family.DECIMAL;
    }
}
