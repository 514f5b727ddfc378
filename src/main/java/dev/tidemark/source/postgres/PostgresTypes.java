package dev.tidemark.source.postgres;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnSpellings;
import dev.tidemark.rows.ColumnType;
import java.util.regex.Pattern;
import org.postgresql.core.Oid;

/** PostgreSQL's types as column types. */
final class PostgresTypes {
    private static final Pattern STRING =
            Pattern.compile("(text|name|bpchar|character( varying)?(\\(\\d+\\))?)(\\[])?");
    private static final int MODIFIER_HEADER = 4;

    private PostgresTypes() {}

    /** The type, with its modifier, is what remains under all domains and one array. */
    static Column column(String name, long oid, int modifier, boolean array, String spelling, boolean nullable) {
        ColumnType type = of(oid);
        String sourceType = array ? spelling + "[]" : spelling;
        if (type != ColumnType.DECIMAL || modifier < MODIFIER_HEADER) {
            return ColumnSpellings.postgres(new Column(name, type, array, sourceType, null, null, nullable));
        }
        int digits = (modifier - MODIFIER_HEADER) >> 16;
        // Eleven signed bits: since version 15 a scale may be negative, or above the precision.
        int scale = (modifier - MODIFIER_HEADER) << 21 >> 21;
        int precision = scale < 0 ? digits - scale : Math.max(digits, scale);
        return ColumnSpellings.postgres(
                new Column(name, type, array, sourceType, precision, Math.max(scale, 0), nullable));
    }

    /** Whether the column, or each of its elements, is one of the built-in character types. */
    static boolean isString(Column column) {
        return STRING.matcher(column.sourceType()).matches();
    }

    private static ColumnType of(long oid) {
        return switch ((int) oid) {
            case Oid.BOOL -> ColumnType.BOOLEAN;
            case Oid.INT2 -> ColumnType.INT16;
            case Oid.INT4 -> ColumnType.INT32;
            case Oid.INT8 -> ColumnType.INT64;
            case Oid.NUMERIC -> ColumnType.DECIMAL;
            case Oid.FLOAT4 -> ColumnType.FLOAT32;
            case Oid.FLOAT8 -> ColumnType.FLOAT64;
            case Oid.DATE -> ColumnType.DATE;
            case Oid.TIME -> ColumnType.TIME;
            case Oid.TIMESTAMP -> ColumnType.TIMESTAMP;
            case Oid.TIMESTAMPTZ -> ColumnType.TIMESTAMP_TZ;
            case Oid.BYTEA -> ColumnType.BINARY;
            default -> ColumnType.TEXT;
        };
    }
}
