package dev.tidemark.source.mysql;

import dev.tidemark.input.Moment;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads values in Tidemark's spelling, or a user's, and spells them for MySQL. Each is checked here, because the
 * server would compare a value that does not fit as zero.
 */
final class MysqlLiterals {
    private static final int MOST_DIGITS = 400;
    private static final Pattern TIME = Pattern.compile("-?\\d{1,3}:[0-5]\\d(:[0-5]\\d(\\.\\d{1,9})?)?");

    /** What the server stores although no calendar has it, such as 0000-00-00. */
    private static final Pattern ODD_DAY = Pattern.compile(
            "(\\d{4}-(?:0\\d|1[0-2])-(?:[0-2]\\d|3[01]))(?:[T ](\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,6})?)Z?)?");

    private static final DateTimeFormatter DATETIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

    private MysqlLiterals() {}

    static String of(Column column, String value) {
        String typed = value.strip();
        try {
            return switch (column.type()) {
                case BOOLEAN -> truth(typed);
                case INT16, INT32, INT64 ->
                    typed.matches("(?i)true|false")
                            ? truth(typed)
                            : number(typed).toBigIntegerExact().toString();
                case DECIMAL -> number(typed).toPlainString();
                case FLOAT32 -> approximate(number(typed).floatValue());
                case FLOAT64 -> approximate(number(typed).doubleValue());
                case DATE, TIMESTAMP, TIMESTAMP_TZ -> MysqlSql.text(moment(column, typed));
                case TIME -> MysqlSql.text(time(typed));
                case BINARY ->
                    "X'" + HexFormat.of().formatHex(Base64.getDecoder().decode(typed)) + "'";
                case TEXT -> MysqlSql.text(value);
            };
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw ProblemCode.INVALID_VALUE.because("A value does not fit the column '" + column.name() + "', which is "
                    + column.sourceType() + ". Give it as Tidemark delivers that column.");
        }
    }

    private static String truth(String typed) {
        return switch (typed.toLowerCase(Locale.ROOT)) {
            case "true", "1" -> "1";
            case "false", "0" -> "0";
            default -> throw new IllegalArgumentException();
        };
    }

    private static BigDecimal number(String typed) {
        BigDecimal number = new BigDecimal(typed);
        if (Math.abs((long) number.scale()) > MOST_DIGITS) {
            throw new IllegalArgumentException();
        }
        return number;
    }

    /** Only an exponent makes a constant a double. */
    private static String approximate(double value) {
        if (!Double.isFinite(value)) {
            throw new IllegalArgumentException();
        }
        String text = Double.toString(value);
        return text.contains("E") ? text : text + "E0";
    }

    /** A time without an offset is UTC, and one with an offset is moved to UTC. */
    private static String moment(Column column, String typed) {
        Optional<Moment> moment = Moment.read(typed);
        if (moment.isEmpty()) {
            Matcher odd = ODD_DAY.matcher(typed.equals("00000000") ? "0000-00-00" : typed);
            if (!odd.matches()) {
                throw new IllegalArgumentException();
            }
            return odd.group(2) == null ? odd.group(1) : odd.group(1) + " " + odd.group(2);
        }
        LocalDateTime utc = LocalDateTime.ofInstant(moment.get().instant(ZoneOffset.UTC), ZoneOffset.UTC);
        if (utc.getYear() < 0 || utc.getYear() > 9999) {
            throw new IllegalArgumentException();
        }
        boolean dayAlone = column.type() == ColumnType.DATE && utc.toLocalTime().equals(LocalTime.MIDNIGHT);
        return dayAlone ? utc.toLocalDate().toString() : DATETIME.format(utc);
    }

    private static String time(String typed) {
        String time = typed.replaceFirst("^(\\d\\d)(\\d\\d)(\\d\\d)", "$1:$2:$3");
        if (!TIME.matcher(time).matches()) {
            throw new IllegalArgumentException();
        }
        return time;
    }
}
