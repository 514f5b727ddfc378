package dev.tidemark.format;

import java.nio.ByteBuffer;

/** PostgreSQL's binary form of a {@code numeric}: a header, and groups of four digits that are counted from the point. */
final class BinaryNumeric {
    private static final int GROUP = 4;
    private static final int HEADER_BYTES = 4 * Short.BYTES;
    private static final int MOST_DIGITS = 16_000;

    private static final int POSITIVE = 0;
    private static final int NEGATIVE = 0x4000;
    private static final int NAN = 0xC000;
    private static final int INFINITY = 0xD000;
    private static final int NEGATIVE_INFINITY = 0xF000;

    private BinaryNumeric() {}

    /** Puts the JSON value with its length. The server strips the groups of zeros at both ends. */
    static void put(byte[] json, int from, int to, ByteBuffer out) {
        if (json[from] == '"') {
            putHeader(0, 0, special(JsonBytes.ascii(json, from, to)), 0, out);
            return;
        }
        if (to - from > MOST_DIGITS) {
            throw new ArithmeticException("Too many digits");
        }
        int first = json[from] == '-' ? from + 1 : from;
        int point = Words.find(json, first, to, '.', '.');
        int scale = Math.max(0, to - point - 1);
        int wholeGroups = (point - first + GROUP - 1) / GROUP;
        int groups = wholeGroups + (scale + GROUP - 1) / GROUP;
        putHeader(groups, wholeGroups - 1, first == from ? POSITIVE : NEGATIVE, scale, out);
        for (int at = point - wholeGroups * GROUP; at < point; at += GROUP) {
            out.putShort((short) JsonNumbers.digits(json, Math.max(at, first), at + GROUP));
        }
        for (int at = point + 1; at < to; at += GROUP) {
            int group = JsonNumbers.digits(json, at, Math.min(at + GROUP, to));
            for (int missing = at + GROUP - to; missing > 0; missing--) {
                group *= 10;
            }
            out.putShort((short) group);
        }
    }

    private static int special(String name) {
        return switch (name) {
            case "NaN" -> NAN;
            case "Infinity" -> INFINITY;
            case "-Infinity" -> NEGATIVE_INFINITY;
            default -> throw new NumberFormatException("No number");
        };
    }

    private static void putHeader(int groups, int weight, int sign, int scale, ByteBuffer out) {
        out.putInt(HEADER_BYTES + groups * Short.BYTES)
                .putShort((short) groups)
                .putShort((short) weight)
                .putShort((short) sign)
                .putShort((short) scale);
    }
}
