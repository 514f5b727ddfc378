package dev.tidemark.rows;

import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A growing byte array that JSON is written into without making objects. */
public final class JsonBuffer {
    /** Up to this length, copying two whole words is faster than copying the exact bytes. */
    static final int SHORT = 2 * Long.BYTES;

    /** Keeps any one value from filling the heap. It leaves room for the largest row as CSV, where binary is longer. */
    private static final int MOST_BYTES = LargeRows.MOST_JSON_BYTES / 2 * 3;

    /** From this length on, a text is measured before it is written, so that the buffer grows only once. */
    private static final int LONG_TEXT = 64 * 1024;

    private static final long NULL = Digits.word("null");
    private static final byte[] HEX = "0123456789abcdef".getBytes(StandardCharsets.US_ASCII);

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;

    /** For each byte: 0 if it stands for itself, else the letter behind the backslash. */
    private static final byte[] ESCAPES = new byte[256];

    static {
        Arrays.fill(ESCAPES, 0, ' ', (byte) 'u');
        String escaped = "\"\\\b\f\n\r\t";
        for (int i = 0; i < escaped.length(); i++) {
            ESCAPES[escaped.charAt(i)] = (byte) "\"\\bfnrt".charAt(i);
        }
    }

    private byte[] bytes;
    private int size;

    public JsonBuffer(int capacity) {
        bytes = BufferPool.SHARED.take(capacity);
    }

    /** The text of one JSON value: a string's content, or anything else as it stands. */
    public static String plain(byte[] json, int from, int to) {
        String text = new String(json, from, to - from, StandardCharsets.UTF_8);
        return json[from] == '"' ? Json.read(text, String.class) : text;
    }

    /** The backing array, valid up to {@link #size()} and until the next write. */
    public byte[] array() {
        return bytes;
    }

    public int size() {
        return size;
    }

    /** Cuts the content, and frees the memory of a large row, which must not be held after its turn. */
    public void truncate(int newSize) {
        size = newSize;
        if (bytes.length - newSize > 2 * LargeRows.THRESHOLD) {
            bytes = Arrays.copyOf(bytes, newSize);
        }
    }

    public void put(char ascii) {
        reserve(1);
        bytes[size++] = (byte) ascii;
    }

    public void put(byte[] raw) {
        put(raw, 0, raw.length);
    }

    public void put(byte[] raw, int offset, int length) {
        if (length <= SHORT && raw.length - offset >= SHORT && bytes.length - size >= SHORT) {
            WORDS.set(bytes, size, (long) WORDS.get(raw, offset));
            WORDS.set(bytes, size + Long.BYTES, (long) WORDS.get(raw, offset + Long.BYTES));
        } else {
            reserve(length);
            System.arraycopy(raw, offset, bytes, size, length);
        }
        size += length;
    }

    /** Appends the first {@code count} bytes of a word, from its lowest on, as {@link Digits} makes them. */
    public void putWord(long ascii, int count) {
        reserve(Long.BYTES);
        WORDS.set(bytes, size, ascii);
        size += count;
    }

    public void putNull() {
        putWord(NULL, 4);
    }

    public void putLong(long value) {
        if (value >= 0 && value < Digits.NINE_DIGITS) {
            putSmall((int) value);
            return;
        }
        // Divided before the sign is taken off, since the smallest long has no positive twin.
        long high = Math.abs(value / Digits.NINE_DIGITS);
        int low = (int) Math.abs(value % Digits.NINE_DIGITS);
        putWord('-', value < 0 ? 1 : 0);
        if (high == 0) {
            putSmall(low);
        } else {
            putLong(high);
            putWord(Digits.eight(low), 8);
        }
    }

    private void putSmall(int value) {
        long digits = Digits.eight(value);
        int zeros = Math.min(Digits.leadingZeros(digits), 7);
        putWord(digits >>> (Byte.SIZE * zeros), 8 - zeros);
    }

    public void putString(String text) {
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
        putString(utf8, 0, utf8.length);
    }

    /** Appends UTF-8 text as a JSON string. */
    public void putString(byte[] utf8, int offset, int length) {
        int end = offset + length;
        int special = nextToEscape(utf8, offset, end);
        reserve(length < LONG_TEXT ? length + 2 : escapedLength(utf8, length, special, end));
        put('"');
        int from = offset;
        while (special < end) {
            put(utf8, from, special - from);
            putEscape(utf8[special]);
            from = special + 1;
            special = nextToEscape(utf8, from, end);
        }
        put(utf8, from, end - from);
        put('"');
    }

    private static int escapedLength(byte[] utf8, int length, int firstToEscape, int end) {
        long escaped = length + 2L;
        for (int at = firstToEscape; at < end; at = nextToEscape(utf8, at + 1, end)) {
            escaped += ESCAPES[utf8[at]] == 'u' ? 5 : 1;
        }
        return (int) Math.min(escaped, Integer.MAX_VALUE);
    }

    /** Finds the next byte that needs an escape, or else {@code end}. Most text needs no escape, so it is passed eight bytes at a time. */
    private static int nextToEscape(byte[] utf8, int from, int end) {
        int at = from;
        // The last word may reach beyond the text, which spares a short text the loop over single bytes.
        while (at < end && utf8.length - at >= Long.BYTES) {
            long marks = marksOfEscapes((long) WORDS.get(utf8, at));
            if (marks != 0) {
                return Math.min(at + Long.numberOfTrailingZeros(marks) / Byte.SIZE, end);
            }
            at += Long.BYTES;
        }
        while (at < end && ESCAPES[utf8[at] & 0xff] == 0) {
            at++;
        }
        return Math.min(at, end);
    }

    /**
     * Sets the top bit of the first byte that needs an escape, and of none before it. An ASCII byte gets that bit only by
     * a borrow: where it is below a space, or XOR has made it zero.
     */
    private static long marksOfEscapes(long word) {
        long controls = word - ' ' * EACH_BYTE;
        long quotes = (word ^ ('"' * EACH_BYTE)) - EACH_BYTE;
        long backslashes = (word ^ ('\\' * EACH_BYTE)) - EACH_BYTE;
        return (controls | quotes | backslashes) & ~word & (EACH_BYTE << 7);
    }

    private void putEscape(byte original) {
        byte letter = ESCAPES[original];
        reserve(6);
        bytes[size++] = '\\';
        bytes[size++] = letter;
        if (letter == 'u') {
            bytes[size++] = '0';
            bytes[size++] = '0';
            bytes[size++] = HEX[original >> 4];
            bytes[size++] = HEX[original & 0xf];
        }
    }

    /** Makes room at once for a value that is written in pieces, which would else be copied as it grows. */
    public void reserve(int more) {
        if (bytes.length - size < more) {
            grow(more);
        }
    }

    private void grow(int more) {
        if (more > MOST_BYTES - size) {
            throw ProblemCode.TOO_LARGE.because(
                    "A value is too large for this heap. Leave its column out, or raise the heap.");
        }
        // The margin spares a second copy for the few fields behind one huge value.
        byte[] larger =
                BufferPool.SHARED.take(Math.max(size + more + 1024, (int) Math.min(bytes.length * 3L / 2, MOST_BYTES)));
        System.arraycopy(bytes, 0, larger, 0, size);
        bytes = larger;
    }
}
