package dev.tidemark.rows;

/**
 * Makes up to eight ASCII characters in one long, with the first in its lowest byte. {@link JsonBuffer#putWord} writes
 * such a word in one step. A loop over single digits ends at a place that the processor cannot predict.
 */
public final class Digits {
    /** What the first eight decimal places cannot hold. */
    static final int NINE_DIGITS = 100_000_000;

    private static final long ZEROS = word("00000000");
    private static final char[] DECIMAL_PAIRS = pairs(10);
    private static final char[] HEX_PAIRS = pairs(16);

    private Digits() {}

    public static long word(String ascii) {
        long word = 0;
        for (int i = 0; i < ascii.length(); i++) {
            word |= (long) ascii.charAt(i) << (Byte.SIZE * i);
        }
        return word;
    }

    public static long two(int value) {
        return DECIMAL_PAIRS[value];
    }

    public static long four(int value) {
        return two(value / 100) | (two(value % 100) << 16);
    }

    public static long eight(int value) {
        return four(value / 10_000) | (four(value % 10_000) << 32);
    }

    /** Two bytes as four hexadecimal digits. */
    public static long hex(byte[] bytes, int at) {
        return HEX_PAIRS[bytes[at] & 0xff] | ((long) HEX_PAIRS[bytes[at + 1] & 0xff] << 16);
    }

    /** How many of eight digits are zeros before any other. */
    static int leadingZeros(long digits) {
        return Long.numberOfTrailingZeros(digits ^ ZEROS) / Byte.SIZE;
    }

    /** How many of eight digits are zeros behind the last other. */
    public static int trailingZeros(long digits) {
        return Long.numberOfLeadingZeros(digits ^ ZEROS) / Byte.SIZE;
    }

    private static char[] pairs(int radix) {
        char[] pairs = new char[radix * radix];
        for (int i = 0; i < pairs.length; i++) {
            pairs[i] = (char) (Character.forDigit(i / radix, radix) | (Character.forDigit(i % radix, radix) << 8));
        }
        return pairs;
    }
}
