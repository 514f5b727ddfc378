package dev.tidemark.source.standard;

import dev.tidemark.input.Moment;
import dev.tidemark.input.Pointers;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Values that no two databases spell alike go to the driver as parameters. While a statement is put together, each
 * stands in its text between two NUL characters, which no name or query may hold.
 */
final class Parameters {
    private static final Pattern MARK = Pattern.compile("\0(\\w+):(\\p{XDigit}*)\0");

    private Parameters() {}

    /** @param value as {@link #parse} gives it for the type */
    static String mark(ColumnType type, Object value) {
        byte[] bytes = value instanceof byte[] raw ? raw : value.toString().getBytes(StandardCharsets.UTF_8);
        return "\0" + type + ":" + HexFormat.of().formatHex(bytes) + "\0";
    }

    static String withPlaceholders(String sql) {
        return MARK.matcher(sql).replaceAll("?");
    }

    static void bind(PreparedStatement statement, String sql) throws SQLException {
        Matcher mark = MARK.matcher(sql);
        for (int index = 1; mark.find(); index++) {
            byte[] bytes = HexFormat.of().parseHex(mark.group(2));
            String text = new String(bytes, StandardCharsets.UTF_8);
            switch (ColumnType.valueOf(mark.group(1))) {
                case BOOLEAN -> statement.setBoolean(index, Boolean.parseBoolean(text));
                case FLOAT32 -> statement.setFloat(index, Float.parseFloat(text));
                case FLOAT64 -> statement.setDouble(index, Double.parseDouble(text));
                case DATE -> JdbcTimes.bind(statement, index, LocalDate.parse(text));
                case TIME -> JdbcTimes.bind(statement, index, LocalTime.parse(text));
                case TIMESTAMP -> JdbcTimes.bind(statement, index, LocalDateTime.parse(text));
                case TIMESTAMP_TZ -> statement.setObject(index, OffsetDateTime.parse(text));
                case BINARY -> statement.setBytes(index, bytes);
                default -> statement.setString(index, text);
            }
        }
    }

    /** Reads a value in Tidemark's spelling, or a user's. A time without an offset is UTC. */
    static Object parse(Column column, String value) {
        String typed = value.strip();
        try {
            return switch (column.type()) {
                case BOOLEAN -> truth(typed);
                case INT16, INT32, INT64 -> new BigDecimal(number(typed).toBigIntegerExact());
                case DECIMAL -> number(typed);
                case FLOAT32 -> Float.valueOf(typed);
                case FLOAT64 -> Double.valueOf(typed);
                case DATE -> day(utc(typed));
                case TIME -> LocalTime.parse(typed.replaceFirst("^(\\d\\d)(\\d\\d)(\\d\\d)", "$1:$2:$3"));
                case TIMESTAMP -> utc(typed);
                case TIMESTAMP_TZ -> utc(typed).atOffset(ZoneOffset.UTC);
                case BINARY -> Base64.getDecoder().decode(typed);
                case TEXT -> value;
            };
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw ProblemCode.INVALID_VALUE.because("A value does not fit the column '" + column.name() + "', which is "
                    + column.sourceType() + ". Give it as Tidemark delivers that column.");
        }
    }

    private static boolean truth(String typed) {
        if (!typed.matches("(?i)true|false|1|0")) {
            throw new IllegalArgumentException();
        }
        return typed.matches("(?i)true|1");
    }

    private static BigDecimal number(String typed) {
        BigDecimal number = new BigDecimal(typed);
        if (!Pointers.isPrintable(number)) {
            throw new IllegalArgumentException();
        }
        return number;
    }

    private static LocalDateTime utc(String typed) {
        Moment moment = Moment.read(typed).orElseThrow(IllegalArgumentException::new);
        return LocalDateTime.ofInstant(moment.instant(ZoneOffset.UTC), ZoneOffset.UTC);
    }

    /** A driver would cut the time off, and the filter would then match other days. */
    private static LocalDate day(LocalDateTime moment) {
        if (!moment.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw new IllegalArgumentException();
        }
        return moment.toLocalDate();
    }
}
