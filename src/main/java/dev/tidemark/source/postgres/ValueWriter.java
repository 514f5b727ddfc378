package dev.tidemark.source.postgres;

import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.source.postgres.Codec.Form;
import java.nio.charset.StandardCharsets;

/** Writes values in PostgreSQL's binary forms as JSON, and makes no object for one. One thread uses it. */
final class ValueWriter {
    private static final byte[] TRUE = ascii("true");
    private static final byte[] FALSE = ascii("false");
    private static final byte[] HEX = ascii("0123456789abcdef");
    private static final byte[] BASE64 = ascii("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");

    /** An array starts with its number of dimensions, a flag and its element type; then a size and a bound for each. */
    private static final int ARRAY_HEADER = 12;

    private static final int DIMENSION = 8;

    private final byte[] scratch = new byte[1024];
    private final TimeWriter times = new TimeWriter();
    private final NumericWriter numerics = new NumericWriter();
    private final PrintedArrays printedArrays = new PrintedArrays();

    static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    void write(Codec codec, byte[] in, int at, int length, JsonBuffer out) {
        if (!codec.array()) {
            scalar(codec.form(), in, at, length, out);
        } else if (codec.isPrinted()) {
            printedArrays.write(codec, in, at, length, out);
        } else if (NetworkOrder.int32(in, at) == 0) {
            out.put('[');
            out.put(']');
        } else {
            int first = at + ARRAY_HEADER + DIMENSION * NetworkOrder.int32(in, at);
            dimension(codec.form(), in, at + ARRAY_HEADER, first, first, out);
        }
    }

    /** NaN and the infinities are no JSON numbers. Only they end in a letter. */
    static void printedFloat(byte[] in, int at, int length, JsonBuffer out) {
        if (in[at + length - 1] > '9') {
            out.putString(in, at, length);
        } else {
            out.put(in, at, length);
        }
    }

    private void scalar(Form form, byte[] in, int at, int length, JsonBuffer out) {
        switch (form) {
            case BOOLEAN -> out.put(in[at] == 0 ? FALSE : TRUE);
            case INTEGER ->
                out.putLong(
                        length == 8
                                ? NetworkOrder.int64(in, at)
                                : length == 4 ? NetworkOrder.int32(in, at) : NetworkOrder.int16(in, at));
            case NUMERIC -> numerics.write(in, at, out);
            case DATE -> times.date(NetworkOrder.int32(in, at), out);
            case TIME -> times.time(NetworkOrder.int64(in, at), out);
            case TIMESTAMP -> times.timestamp(NetworkOrder.int64(in, at), false, out);
            case TIMESTAMP_TZ -> times.timestamp(NetworkOrder.int64(in, at), true, out);
            case BYTES -> base64(in, at, at + length, out);
            case STRING, PRINTED -> out.putString(in, at, length);
            // A version byte, then the text.
            case JSONB -> out.putString(in, at + 1, length - 1);
            case UUID -> uuid(in, at, out);
            case PRINTED_FLOAT -> printedFloat(in, at, length, out);
        }
    }

    /** Writes the dimension described at {@code size} from the elements at {@code from}, and returns their end. */
    private int dimension(Form form, byte[] in, int size, int endOfSizes, int from, JsonBuffer out) {
        int at = from;
        out.put('[');
        for (int i = 0, count = NetworkOrder.int32(in, size); i < count; i++) {
            if (i > 0) {
                out.put(',');
            }
            if (size + DIMENSION < endOfSizes) {
                at = dimension(form, in, size + DIMENSION, endOfSizes, at, out);
                continue;
            }
            int length = NetworkOrder.int32(in, at);
            at += Integer.BYTES;
            if (length < 0) {
                out.putNull();
            } else {
                scalar(form, in, at, length, out);
                at += length;
            }
        }
        out.put(']');
        return at;
    }

    private void uuid(byte[] in, int at, JsonBuffer out) {
        int size = 0;
        scratch[size++] = '"';
        for (int i = 0; i < 16; i++) {
            if (i == 4 || i == 6 || i == 8 || i == 10) {
                scratch[size++] = '-';
            }
            scratch[size++] = HEX[(in[at + i] >> 4) & 0xf];
            scratch[size++] = HEX[in[at + i] & 0xf];
        }
        scratch[size++] = '"';
        out.put(scratch, 0, size);
    }

    /** The JDK's encoder takes no slice of an array without copying it. */
    private void base64(byte[] in, int from, int to, JsonBuffer out) {
        out.reserve((to - from + 2) / 3 * 4 + 2);
        out.put('"');
        int size = 0;
        for (int at = from; at < to; at += 3) {
            if (size == scratch.length) {
                out.put(scratch, 0, size);
                size = 0;
            }
            int left = to - at;
            int bits = ((in[at] & 0xff) << 16)
                    | (left > 1 ? (in[at + 1] & 0xff) << 8 : 0)
                    | (left > 2 ? in[at + 2] & 0xff : 0);
            scratch[size++] = BASE64[bits >> 18];
            scratch[size++] = BASE64[(bits >> 12) & 63];
            scratch[size++] = left > 1 ? BASE64[(bits >> 6) & 63] : (byte) '=';
            scratch[size++] = left > 2 ? BASE64[bits & 63] : (byte) '=';
        }
        out.put(scratch, 0, size);
        out.put('"');
    }
}
