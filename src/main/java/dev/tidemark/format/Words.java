package dev.tidemark.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads bytes eight at a time, the first as the lowest of a word. */
final class Words {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;

    private Words() {}

    static long at(byte[] bytes, int at) {
        return (long) WORDS.get(bytes, at);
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
