package dev.tidemark.capture.log.mysql.image;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Arrays;
import tools.jackson.core.io.NumberOutput;

/** Prints MySQL's stored numbers as the server does. */
final class StoredNumbers {
    private static final int DIGITS_OF_GROUP = 9;

    /** With more zeros than this before or behind its digits, a double gets an exponent. */
    private static final int MOST_PLAIN_PLACES = 15;

    private StoredNumbers() {}

    static String integer(byte[] value, boolean unsigned) {
        long bits = littleEndian(value);
        int spare = Long.SIZE - Byte.SIZE * value.length;
        return unsigned ? Long.toUnsignedString(bits) : Long.toString((bits << spare) >> spare);
    }

    /** Nine digits take four bytes. The first bit is set if the number is positive, and else all bits are inverted. */
    static String decimal(byte[] bytes, int[] digitGroups, int scale) {
        boolean negative = bytes[0] >= 0;
        bytes[0] ^= (byte) 0x80;
        for (int i = 0; negative && i < bytes.length; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
        BigDecimal unscaled = BigDecimal.ZERO;
        int at = 0;
        for (int digits : digitGroups) {
            int size = bytesFor(digits);
            unscaled = unscaled.movePointRight(digits).add(BigDecimal.valueOf(bigEndian(bytes, at, size)));
            at += size;
        }
        return (negative ? unscaled.negate() : unscaled).movePointLeft(scale).toPlainString();
    }

    /** A decimal's digits are stored in groups, counted from the point in both directions. */
    static int[] digitGroups(int precision, int scale) {
        int whole = precision - scale;
        int[] groups = new int[whole / DIGITS_OF_GROUP + scale / DIGITS_OF_GROUP + 2];
        Arrays.fill(groups, DIGITS_OF_GROUP);
        groups[0] = whole % DIGITS_OF_GROUP;
        groups[groups.length - 1] = scale % DIGITS_OF_GROUP;
        return groups;
    }

    static int bytesFor(int digits) {
        return Math.min((digits + 1) / 2, Integer.BYTES);
    }

    static String floating(double value) {
        BigDecimal digits = shortest(Math.abs(value));
        int point = digits.precision() - digits.scale();
        if (point > -MOST_PLAIN_PLACES && (point <= MOST_PLAIN_PLACES || digits.scale() > 0)) {
            return sign(value) + digits.toPlainString();
        }
        return sign(value) + digits.scaleByPowerOfTen(1 - point).toPlainString() + "e" + (point - 1);
    }

    /** For a double that declares its places behind the point. */
    static String fixed(double value, int places) {
        BigDecimal digits = shortest(Math.abs(value));
        BigDecimal exact = digits.scale() <= places ? digits : new BigDecimal(Math.abs(value));
        return sign(value) + exact.setScale(places, RoundingMode.HALF_EVEN).toPlainString();
    }

    /** The fewest digits that read back as the value. Java 17 may print more, and Jackson prints at least two. */
    private static BigDecimal shortest(double value) {
        BigDecimal digits = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
        BigDecimal one = digits.precision() == 2 ? digits.round(new MathContext(1)) : digits;
        return digits.precision() == 2 && one.doubleValue() == value ? one.stripTrailingZeros() : digits;
    }

    private static String sign(double value) {
        return Double.doubleToRawLongBits(value) < 0 ? "-" : "";
    }

    static long littleEndian(byte[] bytes) {
        return RowLayout.littleEndian(ByteBuffer.wrap(bytes), 0, bytes.length);
    }

    static long bigEndian(byte[] bytes, int start, int length) {
        long value = 0;
        for (int i = start; i < start + length; i++) {
            value = (value << Byte.SIZE) | (bytes[i] & 0xff);
        }
        return value;
    }
}
