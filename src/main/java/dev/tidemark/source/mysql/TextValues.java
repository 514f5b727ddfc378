package dev.tidemark.source.mysql;

import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/** Turns values as the server prints them into JSON. */
final class TextValues {
    private static final byte[] TRUE = "true".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] FALSE = "false".getBytes(StandardCharsets.US_ASCII);
    private static final int DAY_LENGTH = "2006-08-04".length();

    private TextValues() {}

    static void write(ColumnType type, byte[] row, int start, int length, JsonBuffer out) {
        switch (type) {
            case INT16, INT32, INT64, DECIMAL, FLOAT64 -> number(row, start, length, out);
            case FLOAT32 -> {
                float value = (float) Double.parseDouble(new String(row, start, length, StandardCharsets.US_ASCII));
                out.put(Float.toString(value).getBytes(StandardCharsets.US_ASCII));
            }
            case BOOLEAN -> out.put(row[start] == '0' ? FALSE : TRUE);
            case TIME -> out.putString(row, start, withoutTrailingZeros(row, start, length));
            case TIMESTAMP, TIMESTAMP_TZ -> timestamp(row, start, length, type == ColumnType.TIMESTAMP_TZ, out);
            case BINARY -> {
                ByteBuffer base64 = Base64.getEncoder().encode(ByteBuffer.wrap(row, start, length));
                out.put('"');
                out.put(base64.array(), 0, base64.limit());
                out.put('"');
            }
            case DATE, TEXT -> out.putString(row, start, length);
        }
    }

    /** ZEROFILL puts zeros in front, which JSON forbids. */
    private static void number(byte[] row, int start, int length, JsonBuffer out) {
        int end = start + length;
        int first = start;
        while (row[first] == '0' && first + 1 < end && row[first + 1] >= '0' && row[first + 1] <= '9') {
            first++;
        }
        out.put(row, first, end - first);
    }

    /** A zero month or day is no point in time, so it stays as the server prints it. */
    private static void timestamp(byte[] row, int start, int length, boolean utc, JsonBuffer out) {
        int kept = withoutTrailingZeros(row, start, length);
        if (length <= DAY_LENGTH || isZero(row, start + 5) || isZero(row, start + 8)) {
            out.putString(row, start, kept);
            return;
        }
        out.put('"');
        out.put(row, start, DAY_LENGTH);
        out.put('T');
        out.put(row, start + DAY_LENGTH + 1, kept - DAY_LENGTH - 1);
        if (utc) {
            out.put('Z');
        }
        out.put('"');
    }

    private static boolean isZero(byte[] row, int at) {
        return row[at] == '0' && row[at + 1] == '0';
    }

    /** The length of a time without the zeros that end its fraction. */
    private static int withoutTrailingZeros(byte[] row, int start, int length) {
        int point = start + length - 1;
        while (point > start && row[point] != '.' && row[point] != ':') {
            point--;
        }
        if (row[point] != '.') {
            return length;
        }
        int last = start + length - 1;
        while (row[last] == '0') {
            last--;
        }
        return last == point ? point - start : last + 1 - start;
    }
}
