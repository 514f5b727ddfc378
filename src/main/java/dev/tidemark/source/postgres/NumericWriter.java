package dev.tidemark.source.postgres;

import dev.tidemark.rows.JsonBuffer;

/**
 * Writes a binary numeric with every digit. It holds four 16-bit numbers and then its digits in base 10,000: how many
 * digits follow, the power of the first, the sign, and the decimal places to show.
 */
final class NumericWriter {
    private static final int HEADER = 8;
    private static final int NEGATIVE = 0x4000;
    private static final int NAN = 0xc000;
    private static final int INFINITY = 0xd000;
    private static final int MINUS_INFINITY = 0xf000;

    private byte[] text = new byte[64];

    void write(byte[] in, int at, JsonBuffer out) {
        int sign = NetworkOrder.int16(in, at + 4) & 0xffff;
        switch (sign) {
            case NAN -> out.putString("NaN");
            case INFINITY -> out.putString("Infinity");
            case MINUS_INFINITY -> out.putString("-Infinity");
            default -> finite(in, at, sign == NEGATIVE, out);
        }
    }

    private void finite(byte[] in, int at, boolean negative, JsonBuffer out) {
        int count = NetworkOrder.int16(in, at) & 0xffff;
        int weight = NetworkOrder.int16(in, at + 2);
        int scale = NetworkOrder.int16(in, at + 6);
        int highest = Math.max(weight, 0);
        int point = 1 + 4 * (highest + 1);
        if (text.length < point + scale + 5) {
            text = new byte[point + scale + 5];
        }
        int end = scale == 0 ? point : point + 1 + scale;
        text[point] = '.';
        for (int to = 1, index = weight - highest; to < end; index++) {
            int digit = index >= 0 && index < count ? NetworkOrder.int16(in, at + HEADER + 2 * index) : 0;
            TimeWriter.twoDigits(digit / 100, text, to);
            TimeWriter.twoDigits(digit % 100, text, to + 2);
            to += to + 4 == point ? 5 : 4;
        }
        int start = 1;
        while (start < point - 1 && text[start] == '0') {
            start++;
        }
        if (negative) {
            text[--start] = '-';
        }
        out.put(text, start, end - start);
    }
}
