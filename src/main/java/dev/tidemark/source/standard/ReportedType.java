package dev.tidemark.source.standard;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.ColumnType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Locale;

/**
 * A column as its driver reports it.
 *
 * @param jdbcType one of {@link Types}, or a driver's own number
 * @param typeName in lower case
 */
record ReportedType(
        String name, int jdbcType, String typeName, int precision, int scale, boolean signed, boolean nullable) {
    private static final int LONGEST_DECLARED_TEXT = 1 << 20;

    static ReportedType of(ResultSetMetaData result, int index) throws SQLException {
        return new ReportedType(
                result.getColumnLabel(index),
                result.getColumnType(index),
                String.valueOf(result.getColumnTypeName(index)).toLowerCase(Locale.ROOT),
                result.getPrecision(index),
                result.getScale(index),
                result.isSigned(index),
                result.isNullable(index) != ResultSetMetaData.columnNoNulls);
    }

    /** A type that JDBC has no number for is text. */
    Column standard() {
        if (typeName.equals("uuid")) {
            return as(ColumnType.TEXT, ColumnTrait.UUID);
        }
        if (typeName.startsWith("decfloat")) {
            return as(ColumnType.DECIMAL);
        }
        return switch (jdbcType) {
            case Types.BOOLEAN -> as(ColumnType.BOOLEAN);
            case Types.BIT -> as(precision > 1 ? ColumnType.TEXT : ColumnType.BOOLEAN);
            case Types.TINYINT -> as(ColumnType.INT16);
            case Types.SMALLINT -> as(signed ? ColumnType.INT16 : ColumnType.INT32);
            case Types.INTEGER -> as(signed ? ColumnType.INT32 : ColumnType.INT64);
            case Types.BIGINT -> as(signed ? ColumnType.INT64 : ColumnType.DECIMAL);
            case Types.DECIMAL, Types.NUMERIC -> decimal();
            case Types.REAL -> as(ColumnType.FLOAT32);
            case Types.FLOAT, Types.DOUBLE -> as(ColumnType.FLOAT64);
            case Types.DATE -> as(ColumnType.DATE);
            case Types.TIME -> time(ColumnType.TIME, scale);
            case Types.TIMESTAMP -> time(ColumnType.TIMESTAMP, scale);
            case Types.TIMESTAMP_WITH_TIMEZONE -> time(ColumnType.TIMESTAMP_TZ, scale);
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> as(ColumnType.BINARY);
            case Types.CHAR, Types.NCHAR -> characters(ColumnTrait.CHARACTERS, ColumnTrait.BLANK_PADDED);
            case Types.VARCHAR, Types.NVARCHAR, Types.LONGVARCHAR, Types.LONGNVARCHAR, Types.CLOB, Types.NCLOB ->
                characters(ColumnTrait.CHARACTERS);
            default -> typeName.equals("json") ? as(ColumnType.TEXT, ColumnTrait.JSON) : as(ColumnType.TEXT);
        };
    }

    /** With no declared size. */
    Column as(ColumnType type, ColumnTrait... traits) {
        return new Column(name, type, false, typeName, null, null, nullable).resolved(null, List.of(traits));
    }

    Column time(ColumnType type, int fractionDigits) {
        return new Column(name, type, false, sized(String.valueOf(fractionDigits)), null, null, nullable)
                .resolved(fractionDigits, List.of());
    }

    /** Drivers report a number of any size with no precision, or with a scale that cannot be. */
    private Column decimal() {
        if (precision <= 0 || scale < 0 || scale > precision) {
            return as(ColumnType.DECIMAL);
        }
        return new Column(name, ColumnType.DECIMAL, false, sized(precision + "," + scale), precision, scale, nullable)
                .resolved(null, List.of());
    }

    private Column characters(ColumnTrait... traits) {
        if (precision <= 0 || precision > LONGEST_DECLARED_TEXT || ValueReaders.isLarge(jdbcType)) {
            return as(ColumnType.TEXT, traits);
        }
        return new Column(name, ColumnType.TEXT, false, sized(String.valueOf(precision)), null, null, nullable)
                .resolved(precision, List.of(traits));
    }

    private String sized(String size) {
        return typeName.contains("(") ? typeName : typeName + "(" + size + ")";
    }
}
