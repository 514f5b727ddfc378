package dev.tidemark.source.standard;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.JsonBuffer;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Types;
import java.time.OffsetDateTime;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The readers for JDBC's own types. */
final class ValueReaders {
    private static final byte[] TRUE = "true".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] FALSE = "false".getBytes(StandardCharsets.US_ASCII);
    private static final Set<Integer> LARGE = Set.of(
            Types.BLOB,
            Types.CLOB,
            Types.NCLOB,
            Types.LONGVARBINARY,
            Types.LONGVARCHAR,
            Types.LONGNVARCHAR,
            Types.SQLXML);

    /** Drivers print these as the address of a Java object, or run the code of its class. */
    private static final Set<Integer> OBJECTS =
            Set.of(Types.ARRAY, Types.STRUCT, Types.REF, Types.JAVA_OBJECT, Types.REF_CURSOR);

    private ValueReaders() {}

    static boolean isLarge(int jdbcType) {
        return LARGE.contains(jdbcType);
    }

    /** @param mostBytes the size from which a large value is refused, before all of it is fetched */
    static ValueReader of(Column column, int jdbcType, long mostBytes) {
        if (OBJECTS.contains(jdbcType)) {
            throw unreadable(column);
        }
        int most = (int) Math.min(mostBytes, Integer.MAX_VALUE - 16);
        JdbcTimes times = new JdbcTimes();
        return switch (column.type()) {
            case BOOLEAN ->
                (row, index, out) -> {
                    boolean value = row.getBoolean(index);
                    if (!row.wasNull()) {
                        putBoolean(value, out);
                    }
                };
            case INT16, INT32, INT64 ->
                (row, index, out) -> {
                    long value = row.getLong(index);
                    if (!row.wasNull()) {
                        out.putLong(value);
                    }
                };
            case DECIMAL ->
                column.sourceType().startsWith("decfloat") ? ValueReaders::decimalFloat : ValueReaders::decimal;
            case FLOAT32 ->
                (row, index, out) -> {
                    float value = row.getFloat(index);
                    if (!row.wasNull()) {
                        putNumber(Float.toString(value), out);
                    }
                };
            case FLOAT64 ->
                (row, index, out) -> {
                    double value = row.getDouble(index);
                    if (!row.wasNull()) {
                        putNumber(Double.toString(value), out);
                    }
                };
            case DATE -> (row, index, out) -> JdbcTimes.put(times.date(row, index), out);
            case TIME -> (row, index, out) -> JdbcTimes.put(times.time(row, index), out);
            case TIMESTAMP -> (row, index, out) -> JdbcTimes.put(times.timestamp(row, index), out);
            case TIMESTAMP_TZ -> (row, index, out) -> JdbcTimes.put(row.getObject(index, OffsetDateTime.class), out);
            case BINARY ->
                isLarge(jdbcType)
                        ? (row, index, out) -> putBytes(bytes(row.getBinaryStream(index), column, most), out)
                        : (row, index, out) -> putBytes(row.getBytes(index), out);
            case TEXT -> text(column, jdbcType, most);
        };
    }

    static Problem unreadable(Column column) {
        return ProblemCode.INVALID_DEFINITION.because("The column '" + column.name() + "' has the type "
                + column.sourceType() + ", which its driver cannot give whole. Leave it out of the subscription's"
                + " columns, or turn it into text in a view or a query.");
    }

    static Problem tooLarge(Column column) {
        return ProblemCode.TOO_LARGE.because(
                "A row is larger than tidemark.source.max-row-size, because of the column '" + column.name()
                        + "'. Shorten the value, leave the column out, or raise that setting and the heap.");
    }

    static void putBoolean(boolean value, JsonBuffer out) {
        out.put(value ? TRUE : FALSE);
    }

    /** JSON has no number for NaN and the infinities, so they are strings. */
    static void putNumber(String printed, JsonBuffer out) {
        if (Character.isDigit(printed.charAt(printed.length() - 1))) {
            out.put(printed.getBytes(StandardCharsets.ISO_8859_1));
        } else {
            out.putString(printed);
        }
    }

    static void putBytes(byte @Nullable [] value, JsonBuffer out) {
        if (value != null) {
            out.put('"');
            out.put(Base64.getEncoder().encode(value));
            out.put('"');
        }
    }

    private static void decimal(ResultSet row, int index, JsonBuffer out) throws SQLException {
        BigDecimal value = row.getBigDecimal(index);
        if (value != null) {
            putNumber(value.toPlainString(), out);
        }
    }

    /** It may be NaN or infinite, which no BigDecimal is. */
    private static void decimalFloat(ResultSet row, int index, JsonBuffer out) throws SQLException {
        String value = row.getString(index);
        if (value != null) {
            boolean finite = Character.isDigit(value.charAt(value.length() - 1));
            putNumber(finite ? new BigDecimal(value).toPlainString() : value.replace("+", ""), out);
        }
    }

    private static ValueReader text(Column column, int jdbcType, int most) {
        if (jdbcType == Types.SQLXML) {
            return (row, index, out) -> {
                SQLXML xml = row.getSQLXML(index);
                if (xml != null) {
                    putCharacters(xml.getCharacterStream(), column, most, out);
                    xml.free();
                }
            };
        }
        if (isLarge(jdbcType)) {
            return (row, index, out) -> putCharacters(row.getCharacterStream(index), column, most, out);
        }
        boolean uuid = column.has(ColumnTrait.UUID);
        return (row, index, out) -> {
            String value = row.getString(index);
            if (value != null) {
                out.putString(uuid ? value.toLowerCase(Locale.ROOT) : value);
            } else if (!row.wasNull()) {
                throw unreadable(column);
            }
        };
    }

    private static byte @Nullable [] bytes(@Nullable InputStream stream, Column column, int most) throws IOException {
        if (stream == null) {
            return null;
        }
        try (stream) {
            byte[] value = stream.readNBytes(most + 1);
            if (value.length > most) {
                throw tooLarge(column);
            }
            return value;
        }
    }

    private static void putCharacters(@Nullable Reader reader, Column column, int most, JsonBuffer out)
            throws IOException {
        if (reader == null) {
            return;
        }
        try (reader) {
            StringBuilder value = new StringBuilder();
            char[] piece = new char[1024];
            for (int read = reader.read(piece); read >= 0; read = reader.read(piece)) {
                if (value.append(piece, 0, read).length() > most) {
                    throw tooLarge(column);
                }
            }
            out.putString(value.toString());
        }
    }
}
