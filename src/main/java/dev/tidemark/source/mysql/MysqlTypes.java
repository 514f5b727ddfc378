package dev.tidemark.source.mysql;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnSpellings;
import dev.tidemark.rows.ColumnType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MySQL's types as column types. */
final class MysqlTypes {
    private static final Pattern SPELLING = Pattern.compile("(\\w+)(?:\\((\\d+)(?:,(\\d+))?\\))?.*", Pattern.DOTALL);
    private static final int UNSIGNED_BIGINT_DIGITS = 20;
    private static final Set<String> SHAPES = Set.of(
            "geometry",
            "point",
            "linestring",
            "polygon",
            "multipoint",
            "multilinestring",
            "multipolygon",
            "geometrycollection",
            "geomcollection",
            "vector");

    private MysqlTypes() {}

    /** @param spelling as in DDL, such as {@code decimal(12,2) unsigned} */
    static Column column(String name, String spelling, boolean nullable) {
        Matcher parts = SPELLING.matcher(spelling);
        String base = parts.matches() ? parts.group(1) : "";
        Integer length = base.isEmpty() || parts.group(2) == null ? null : Integer.valueOf(parts.group(2));
        ColumnType type = of(base, length, spelling.contains(" unsigned"));
        if (type == ColumnType.DECIMAL) {
            boolean declared = base.equals("decimal");
            Integer precision = declared ? length : Integer.valueOf(UNSIGNED_BIGINT_DIGITS);
            int scale = declared && parts.group(3) != null ? Integer.parseInt(parts.group(3)) : 0;
            return ColumnSpellings.mysql(new Column(name, type, false, spelling, precision, scale, nullable));
        }
        // Unlike in standard SQL, a time that names no precision has whole seconds.
        boolean wholeSeconds = length == null && base.matches("time|datetime|timestamp");
        return ColumnSpellings.mysql(
                new Column(name, type, false, wholeSeconds ? base + "(0)" : spelling, null, null, nullable));
    }

    /** A column of a query's result, which the catalogue does not know. */
    static Column column(ResultSetMetaData result, int index) throws SQLException {
        String reported = result.getColumnTypeName(index).toLowerCase(Locale.ROOT);
        String base = reported.replace(" unsigned", "").replace("integer", "int");
        int precision = result.getPrecision(index);
        int scale = result.getScale(index);
        String modifier = switch (base) {
            case "char", "varchar", "binary", "varbinary", "bit" -> "(" + precision + ")";
            case "decimal" -> "(" + Math.max(precision, scale) + "," + scale + ")";
            case "time", "datetime", "timestamp" -> "(" + Math.min(scale, 6) + ")";
            default -> reported.endsWith(" unsigned") ? " unsigned" : "";
        };
        return column(result.getColumnLabel(index), base + modifier, true);
    }

    /** What to select for a value. The server prints a float with only six digits, and bits as bytes. */
    static String request(Column column, String value) {
        if (column.type() == ColumnType.FLOAT32) {
            return value + " + 0e0";
        }
        return column.sourceType().startsWith("bit") ? value + " + 0" : value;
    }

    /** These sort by the place of a value in their declaration, but compare as text. */
    static boolean isEnumerated(Column column) {
        return column.sourceType().startsWith("enum") || column.sourceType().startsWith("set");
    }

    /** Whether a value can have more than 64 kB. */
    static boolean canBeLarge(Column column) {
        return SHAPES.contains(column.sourceType()) || column.sourceType().matches("(medium|long)(text|blob).*|json");
    }

    private static ColumnType of(String base, @Nullable Integer length, boolean unsigned) {
        return switch (base) {
            case "tinyint", "year" -> ColumnType.INT16;
            case "smallint" -> unsigned ? ColumnType.INT32 : ColumnType.INT16;
            case "mediumint" -> ColumnType.INT32;
            case "int" -> unsigned ? ColumnType.INT64 : ColumnType.INT32;
            case "bigint" -> unsigned ? ColumnType.DECIMAL : ColumnType.INT64;
            case "bit" -> length != null && length == 1 ? ColumnType.BOOLEAN : ColumnType.DECIMAL;
            case "decimal" -> ColumnType.DECIMAL;
            case "float" -> ColumnType.FLOAT32;
            case "double" -> ColumnType.FLOAT64;
            case "date" -> ColumnType.DATE;
            case "time" -> ColumnType.TIME;
            case "datetime" -> ColumnType.TIMESTAMP;
            case "timestamp" -> ColumnType.TIMESTAMP_TZ;
            default ->
                base.endsWith("binary") || base.endsWith("blob") || SHAPES.contains(base)
                        ? ColumnType.BINARY
                        : ColumnType.TEXT;
        };
    }
}
