package dev.tidemark.capture.pointer.column;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.Filter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a column's type says about the days and times in it. SAP keeps both as digits, in text or in a number. */
final class PointerLiterals {
    private static final Pattern NO_DAY = Pattern.compile("[0.]* *");

    private PointerLiterals() {}

    /** JSON, UUIDs and enums are delivered as text too, but do not sort as text. */
    static boolean isText(Column column) {
        return !column.array() && column.has(ColumnTrait.CHARACTERS);
    }

    static boolean isExactNumber(Column column) {
        return !column.array() && (column.type().isWholeNumber() || column.type() == ColumnType.DECIMAL);
    }

    static boolean isDigits(Column column) {
        return isText(column) || isExactNumber(column);
    }

    /** How many digits the column has room for, before any point. */
    static int room(Column column) {
        return switch (column.type()) {
            case INT16 -> 5;
            case INT32 -> 10;
            case DECIMAL ->
                column.precision() == null
                        ? Integer.MAX_VALUE
                        : column.precision() - Objects.requireNonNullElse(column.scale(), 0);
            case TEXT -> Objects.requireNonNullElse(column.length(), Integer.MAX_VALUE);
            default -> Integer.MAX_VALUE;
        };
    }

    static int fractionDigits(Column column) {
        return switch (column.type()) {
            case TIME, TIMESTAMP, TIMESTAMP_TZ -> Objects.requireNonNullElse(column.fractionDigits(), 6);
            case DECIMAL -> Objects.requireNonNullElse(column.scale(), Integer.MAX_VALUE);
            default -> 0;
        };
    }

    /** Digits as a filter's value for this column. */
    static Object literal(Column column, String digits) {
        return column.type() == ColumnType.TEXT ? digits : fitted(column, new BigDecimal(digits));
    }

    /** An integer column cannot be compared with a fraction, and selects the same rows without it. */
    static BigDecimal fitted(Column column, BigDecimal bound) {
        return column.type().isWholeNumber() ? bound.setScale(0, RoundingMode.FLOOR) : bound;
    }

    /** NULL, or no later than the value that stands for none. Blanks sort before zeros. */
    static Filter nullOrUpTo(Column column, Object none) {
        return Filter.any(List.of(
                Filter.of(column.name(), Filter.Op.IS_NULL, null), Filter.of(column.name(), Filter.Op.LE, none)));
    }

    /** Whether digits are blank or all zero. */
    static boolean isNoDay(String digits) {
        return NO_DAY.matcher(digits).matches();
    }

    /** Whether a native day or time is one of those that stand for none: minus infinity, BC, or a zero date. */
    static boolean isBeforeAll(String iso) {
        return iso.startsWith("-") || iso.startsWith("0000") || iso.startsWith("0001-01-01") || iso.endsWith("BC");
    }

    /** The day in the first eight digits. */
    static LocalDate day(String digits) {
        return LocalDate.of(number(digits, 0, 4), number(digits, 4, 6), number(digits, 6, 8));
    }

    /** The time in six digits. SAP's 240000 is the end of the day. */
    static LocalTime time(String digits) {
        return digits.equals("240000")
                ? LocalTime.of(23, 59, 59)
                : LocalTime.of(number(digits, 0, 2), number(digits, 2, 4), number(digits, 4, 6));
    }

    /** Parses a value that must have a shape. The error does not quote the value, which is row data. */
    static <T> T read(Column column, String text, Pattern shape, String expected, Function<Matcher, T> parser) {
        Matcher matcher = shape.matcher(text);
        try {
            if (matcher.matches()) {
                return parser.apply(matcher);
            }
        } catch (DateTimeException e) {
            throw unreadable(column, expected);
        }
        throw unreadable(column, expected);
    }

    private static Problem unreadable(Column column, String expected) {
        return ProblemCode.INVALID_VALUE.because("The pointer column '" + column.name() + "' holds a value that is not "
                + expected + ". Correct it in the source; the pointer stays.");
    }

    private static int number(String digits, int from, int to) {
        return Integer.parseInt(digits, from, to, 10);
    }
}
