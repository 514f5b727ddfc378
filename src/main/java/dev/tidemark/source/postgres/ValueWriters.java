package dev.tidemark.source.postgres;

import dev.tidemark.rows.Digits;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.source.postgres.Codec.Form;
import java.nio.charset.StandardCharsets;

/** Chooses a column's writer. */
final class ValueWriters {
    private static final long TRUE = Digits.word("true");
    private static final long FALSE = Digits.word("false");
    private static final byte[] BASE64 =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".getBytes(StandardCharsets.US_ASCII);

    /** An array starts with its number of dimensions, a flag and its element type; then a size and a bound for each. */
    private static final int ARRAY_HEADER = 12;

    private static final int DIMENSION = 8;

    private ValueWriters() {}

    static ValueWriter of(Codec codec) {
        if (!codec.array()) {
            return scalar(codec.form());
        }
        if (codec.isPrinted()) {
            PrintedArrays arrays = new PrintedArrays();
            return (in, at, length, out) -> arrays.write(codec, in, at, length, out);
        }
        ValueWriter elements = scalar(codec.form());
        return (in, at, length, out) -> array(elements, in, at, out);
    }

    /** NaN and the infinities are no JSON numbers. Only they end in a letter. */
    static void printedFloat(byte[] in, int at, int length, JsonBuffer out) {
        if (in[at + length - 1] > '9') {
            out.putString(in, at, length);
        } else {
            out.put(in, at, length);
        }
    }

    private static ValueWriter scalar(Form form) {
        return switch (form) {
            case BOOLEAN -> (in, at, length, out) -> out.putWord(in[at] == 0 ? FALSE : TRUE, in[at] == 0 ? 5 : 4);
            case INTEGER -> ValueWriters::integer;
            case NUMERIC -> new NumericWriter();
            case DATE -> (in, at, length, out) -> TimeWriter.date(NetworkOrder.int32(in, at), out);
            case TIME -> (in, at, length, out) -> TimeWriter.time(NetworkOrder.int64(in, at), out);
            case TIMESTAMP -> (in, at, length, out) -> TimeWriter.timestamp(NetworkOrder.int64(in, at), false, out);
            case TIMESTAMP_TZ -> (in, at, length, out) -> TimeWriter.timestamp(NetworkOrder.int64(in, at), true, out);
            case BYTES -> ValueWriters::base64;
            case STRING, PRINTED -> (in, at, length, out) -> out.putString(in, at, length);
            // A version byte, then the text.
            case JSONB -> (in, at, length, out) -> out.putString(in, at + 1, length - 1);
            case UUID -> (in, at, length, out) -> uuid(in, at, out);
            case PRINTED_FLOAT -> ValueWriters::printedFloat;
        };
    }

    private static void array(ValueWriter elements, byte[] in, int at, JsonBuffer out) {
        int dimensions = NetworkOrder.int32(in, at);
        if (dimensions == 0) {
            out.put('[');
            out.put(']');
        } else {
            int first = at + ARRAY_HEADER + DIMENSION * dimensions;
            dimension(elements, in, at + ARRAY_HEADER, first, first, out);
        }
    }

    /** Writes the dimension described at {@code size} from the elements at {@code from}, and returns their end. */
    private static int dimension(ValueWriter elements, byte[] in, int size, int endOfSizes, int from, JsonBuffer out) {
        int at = from;
        out.put('[');
        for (int i = 0, count = NetworkOrder.int32(in, size); i < count; i++) {
            if (i > 0) {
                out.put(',');
            }
            if (size + DIMENSION < endOfSizes) {
                at = dimension(elements, in, size + DIMENSION, endOfSizes, at, out);
                continue;
            }
            int length = NetworkOrder.int32(in, at);
            at += Integer.BYTES;
            if (length < 0) {
                out.putNull();
            } else {
                elements.write(in, at, length, out);
                at += length;
            }
        }
        out.put(']');
        return at;
    }

    private static void integer(byte[] in, int at, int length, JsonBuffer out) {
        out.putLong(
                switch (length) {
                    case Long.BYTES -> NetworkOrder.int64(in, at);
                    case Integer.BYTES -> NetworkOrder.int32(in, at);
                    default -> NetworkOrder.int16(in, at);
                });
    }

    private static void uuid(byte[] in, int at, JsonBuffer out) {
        out.putWord('"' | (Digits.hex(in, at) << 8), 5);
        for (int group = at + 2; group < at + 10; group += 2) {
            out.putWord(Digits.hex(in, group) | ((long) '-' << 32), 5);
        }
        out.putWord(Digits.hex(in, at + 10) | (Digits.hex(in, at + 12) << 32), 8);
        out.putWord(Digits.hex(in, at + 14) | ((long) '"' << 32), 5);
    }

    /** The JDK's encoder takes no slice of an array without copying it. */
    private static void base64(byte[] in, int from, int length, JsonBuffer out) {
        out.reserve((length + 2) / 3 * 4 + Long.BYTES);
        out.put('"');
        for (int at = from, left = length; left > 0; at += 3, left -= 3) {
            int bits = ((in[at] & 0xff) << 16)
                    | (left > 1 ? (in[at + 1] & 0xff) << 8 : 0)
                    | (left > 2 ? in[at + 2] & 0xff : 0);
            out.putWord(
                    BASE64[bits >> 18]
                            | (BASE64[(bits >> 12) & 63] << 8)
                            | ((left > 1 ? BASE64[(bits >> 6) & 63] : '=') << 16)
                            | ((left > 2 ? BASE64[bits & 63] : '=') << 24),
                    4);
        }
        out.put('"');
    }
}
