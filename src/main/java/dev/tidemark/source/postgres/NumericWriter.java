package dev.tidemark.source.postgres;

import dev.tidemark.rows.Digits;
import dev.tidemark.rows.JsonBuffer;

/**
 * Writes a binary numeric with every digit. It holds four 16-bit numbers and then its digits in base 10,000: how many
 * digits follow, the power of the first, the sign, and the decimal places to show.
 */
final class NumericWriter implements ValueWriter {
    private static final int HEADER = 8;
    private static final int PLACES_A_DIGIT = 4;
    private static final int NEGATIVE = 0x4000;
    private static final int NAN = 0xc000;
    private static final int INFINITY = 0xd000;
    private static final int MINUS_INFINITY = 0xf000;

    @Override
    public void write(byte[] in, int at, int length, JsonBuffer out) {
        int sign = NetworkOrder.int16(in, at + 4) & 0xffff;
        switch (sign) {
            case NAN -> out.putString("NaN");
            case INFINITY -> out.putString("Infinity");
            case MINUS_INFINITY -> out.putString("-Infinity");
            default -> {
                out.putWord('-', sign == NEGATIVE ? 1 : 0);
                magnitude(in, at, (length - HEADER) / Short.BYTES, out);
            }
        }
    }

    private static void magnitude(byte[] in, int at, int count, JsonBuffer out) {
        int weight = NetworkOrder.int16(in, at + 2);
        int scale = NetworkOrder.int16(in, at + 6);
        // The server sends no leading digit that is zero.
        out.putLong(weight < 0 ? 0 : digit(in, at, 0, count));
        for (int index = 1; index <= weight; index++) {
            out.putWord(Digits.four(digit(in, at, index, count)), PLACES_A_DIGIT);
        }
        out.putWord('.', Math.min(scale, 1));
        for (int index = weight + 1, left = scale; left > 0; index++, left -= PLACES_A_DIGIT) {
            out.putWord(Digits.four(digit(in, at, index, count)), Math.min(left, PLACES_A_DIGIT));
        }
    }

    private static int digit(byte[] in, int at, int index, int count) {
        return index >= 0 && index < count ? NetworkOrder.int16(in, at + HEADER + Short.BYTES * index) : 0;
    }
}
