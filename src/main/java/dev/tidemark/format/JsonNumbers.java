package dev.tidemark.format;

import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * Exact numbers from JSON values, without an object for the usual ones. What does not fit throws a {@link
 * NumberFormatException} or an {@link ArithmeticException}.
 */
public final class JsonNumbers {
    /** A long holds every number of this many digits. */
    public static final int LONG_DIGITS = 18;

    private JsonNumbers() {}

    public static long integer(byte[] json, int from, int to) {
        int first = json[from] == '-' ? from + 1 : from;
        long value = to == first || to - first > LONG_DIGITS ? -1 : append(0, json, first, to);
        if (value < 0) {
            return Long.parseLong(JsonBytes.ascii(json, from, to));
        }
        return first == from ? value : -value;
    }

    static int int32(byte[] json, int from, int to) {
        return Math.toIntExact(integer(json, from, to));
    }

    static int floatBits(byte[] json, int from, int to) {
        return Float.floatToIntBits(Float.parseFloat(JsonBytes.ascii(json, from, to)));
    }

    static long doubleBits(byte[] json, int from, int to) {
        return Double.doubleToLongBits(Double.parseDouble(JsonBytes.ascii(json, from, to)));
    }

    static short int16(byte[] json, int from, int to) {
        long value = integer(json, from, to);
        if (value != (short) value) {
            throw new ArithmeticException("More than 16 bits");
        }
        return (short) value;
    }

    /** The value times ten to the scale, for a precision of at most {@link #LONG_DIGITS}. */
    public static long unscaled(byte[] json, int from, int to, int precision, int scale) {
        int first = json[from] == '-' ? from + 1 : from;
        int point = scale == 0 ? to : to - scale - 1;
        boolean usual = point > first && point - first <= precision - scale && (scale == 0 || json[point] == '.');
        long whole = usual ? append(0, json, first, point) : -1;
        long value = whole < 0 ? -1 : append(whole, json, point + 1, to);
        if (value < 0) {
            return decimal(json, from, to, precision, scale).unscaledValue().longValueExact();
        }
        return first == from ? value : -value;
    }

    /** The value with exactly this scale. */
    public static BigDecimal decimal(byte[] json, int from, int to, int precision, int scale) {
        BigDecimal value = new BigDecimal(JsonBytes.ascii(json, from, to)).setScale(scale, RoundingMode.UNNECESSARY);
        if (value.precision() > precision) {
            throw new ArithmeticException("More digits than declared");
        }
        return value;
    }

    /** Reads at most nine bytes, which must all be digits. */
    static int digits(byte[] json, int from, int to) {
        long value = append(0, json, from, to);
        if (value < 0) {
            throw new NumberFormatException("No digits");
        }
        return (int) value;
    }

    /** The number with these digits behind its own, or -1 if one of them is none. */
    private static long append(long number, byte[] json, int from, int to) {
        long value = number;
        for (int at = from; at < to; at++) {
            int digit = json[at] - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            value = value * 10 + digit;
        }
        return value;
    }
}
