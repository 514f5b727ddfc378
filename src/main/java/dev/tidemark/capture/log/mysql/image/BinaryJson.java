package dev.tidemark.capture.log.mysql.image;

import dev.tidemark.rows.JsonBuffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;

/** Prints MySQL's binary JSON as the server does. The library's reader prints it in a spelling of its own. */
final class BinaryJson {
    private static final int SMALL_OBJECT = 0;
    private static final int LARGE_OBJECT = 1;
    private static final int SMALL_ARRAY = 2;
    private static final int LARGE_ARRAY = 3;
    private static final int LITERAL = 4;
    private static final int INT16 = 5;
    private static final int UINT16 = 6;
    private static final int INT32 = 7;
    private static final int UINT32 = 8;
    private static final int INT64 = 9;
    private static final int UINT64 = 10;
    private static final int DOUBLE = 11;
    private static final int STRING = 12;
    private static final int OPAQUE = 15;
    private static final int MICROSECOND_BITS = 24;
    private static final String[] LITERALS = {"null", "true", "false"};
    private static final Base64.Encoder BASE64_LINES = Base64.getMimeEncoder(76, new byte[] {'\n'});

    private final ByteBuffer in;
    private final JsonBuffer out;

    private BinaryJson(byte[] stored) {
        in = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
        out = new JsonBuffer(stored.length + 16);
    }

    /** A column that is NOT NULL and was given no value has no bytes, and reads as JSON's null. */
    static byte[] text(byte[] stored) {
        BinaryJson json = new BinaryJson(stored);
        if (stored.length == 0) {
            json.out.putNull();
        } else {
            json.value(stored[0], 1);
        }
        return Arrays.copyOf(json.out.array(), json.out.size());
    }

    private void value(int type, int at) {
        switch (type) {
            case SMALL_OBJECT, SMALL_ARRAY -> container(type == SMALL_OBJECT, Short.BYTES, at);
            case LARGE_OBJECT, LARGE_ARRAY -> container(type == LARGE_OBJECT, Integer.BYTES, at);
            case LITERAL -> put(LITERALS[in.get(at)]);
            case INT16 -> out.putLong(in.getShort(at));
            case UINT16 -> out.putLong(Short.toUnsignedLong(in.getShort(at)));
            case INT32 -> out.putLong(in.getInt(at));
            case UINT32 -> out.putLong(Integer.toUnsignedLong(in.getInt(at)));
            case INT64 -> out.putLong(in.getLong(at));
            case UINT64 -> put(Long.toUnsignedString(in.getLong(at)));
            case DOUBLE -> {
                String number = StoredNumbers.floating(in.getDouble(at));
                put(number.contains(".") || number.contains("e") ? number : number + ".0");
            }
            case STRING -> {
                int length = length(at);
                out.putString(in.array(), in.position(), length);
            }
            case OPAQUE -> {
                byte[] bytes = new byte[length(at + 1)];
                in.get(bytes);
                put(opaque(in.get(at) & 0xff, bytes));
            }
            default -> throw new IllegalArgumentException();
        }
    }

    /**
     * Its count and its size, where each key is, and then each value's type with its place. A value that fits stands
     * there itself.
     */
    private void container(boolean object, int width, int start) {
        int count = number(start, width);
        int keys = start + 2 * width;
        int values = keys + (object ? count * (width + Short.BYTES) : 0);
        out.put(object ? '{' : '[');
        for (int i = 0; i < count; i++) {
            put(i == 0 ? "" : ", ");
            if (object) {
                int key = keys + i * (width + Short.BYTES);
                out.putString(in.array(), start + number(key, width), number(key + width, Short.BYTES));
                put(": ");
            }
            int entry = values + i * (1 + width);
            int type = in.get(entry);
            boolean fits = type >= LITERAL && type <= (width == Short.BYTES ? UINT16 : UINT32);
            value(type, fits ? entry + 1 : start + number(entry + 1, width));
        }
        out.put(object ? '}' : ']');
    }

    /** A value of one of SQL's types. */
    private static String opaque(int type, byte[] bytes) {
        return switch (type) {
            case RowLayout.DECIMAL ->
                StoredNumbers.decimal(
                        Arrays.copyOfRange(bytes, 2, bytes.length),
                        StoredNumbers.digitGroups(bytes[0], bytes[1]),
                        bytes[1]);
            case RowLayout.DATE, RowLayout.OLD_TIME, RowLayout.OLD_DATETIME, RowLayout.OLD_TIMESTAMP ->
                '"' + moment(type, StoredNumbers.littleEndian(bytes)) + '"';
            default ->
                "\"base64:type" + type + ":"
                        + BASE64_LINES.encodeToString(bytes).replace("\n", "\\n") + '"';
        };
    }

    private static String moment(int type, long packed) {
        long whole = Math.abs(packed) >> MICROSECOND_BITS;
        String fraction = "." + StoredTimes.padded(Math.abs(packed) - (whole << MICROSECOND_BITS), 6);
        return switch (type) {
            case RowLayout.DATE -> StoredTimes.dayOf(whole);
            case RowLayout.OLD_TIME -> (packed < 0 ? "-" : "") + StoredTimes.clock(whole) + fraction;
            default -> StoredTimes.dayOf(whole) + " " + StoredTimes.clockOf(whole) + fraction;
        };
    }

    /** Seven bits to a byte, lowest first. It leaves the buffer behind them. */
    private int length(int at) {
        in.position(at);
        int length = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.get();
            length |= (next & 0x7f) << shift;
            if (next >= 0) {
                return length;
            }
        }
    }

    private int number(int at, int width) {
        return (int) RowLayout.littleEndian(in, at, width);
    }

    private void put(String ascii) {
        out.put(ascii.getBytes(StandardCharsets.US_ASCII));
    }
}
