package dev.tidemark.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads and writes bytes eight at a time, the first as the lowest of a word. */
final class Words {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;

    private Words() {}

    static long at(byte[] bytes, int at) {
        return (long) WORDS.get(bytes, at);
    }

    static void set(byte[] bytes, int at, long word) {
        WORDS.set(bytes, at, word);
    }

    static int intAt(byte[] bytes, int at) {
        return (int) INTS.get(bytes, at);
    }

    static void setInt(byte[] bytes, int at, int value) {
        INTS.set(bytes, at, value);
    }

    /** Its high bits are the well mixed ones. */
    static long hash(long word) {
        return word * 0x9E3779B97F4A7C15L;
    }

    static long hash(byte[] bytes, int from, int to) {
        long hash = 0;
        int at = from;
        for (; at <= to - Integer.BYTES; at += Integer.BYTES) {
            hash = hash(hash ^ intAt(bytes, at));
        }
        for (; at < to; at++) {
            hash = hash(hash ^ bytes[at]);
        }
        return hash;
    }

    /** The position of the first byte that is one of two ASCII characters, or else {@code to}. */
    static int find(byte[] bytes, int from, int to, char one, char other) {
        int at = from;
        for (; at < to && at <= bytes.length - Long.BYTES; at += Long.BYTES) {
            long word = at(bytes, at);
            // An ASCII byte gets its top bit only by a borrow, which starts where XOR has made it zero.
            long borrows = ((word ^ (one * EACH_BYTE)) - EACH_BYTE) | ((word ^ (other * EACH_BYTE)) - EACH_BYTE);
            long found = borrows & ~word & (EACH_BYTE << 7);
            if (found != 0) {
                return Math.min(to, at + (Long.numberOfTrailingZeros(found) >>> 3));
            }
        }
        while (at < to && bytes[at] != one && bytes[at] != other) {
            at++;
        }
        return Math.min(at, to);
    }
}
