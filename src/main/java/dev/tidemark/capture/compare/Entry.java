package dev.tidemark.capture.compare;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * What is known of one key at the reader.
 *
 * @param value the row's hash, or for a doubt the number of the run that is sending the key, else 0
 */
@SuppressWarnings("ArrayRecordComponent") // Millions pass through, and none is compared with equals.
record Entry(byte[] key, Mark mark, long value) {
    /** The ledger's own order, which need not be the source's. */
    static final Comparator<byte[]> KEY_ORDER = Arrays::compareUnsigned;

    static final Comparator<Entry> BY_KEY = Comparator.comparing(Entry::key, KEY_ORDER);

    private static final int FIXED_BYTES = Short.BYTES + Byte.BYTES + Long.BYTES;

    enum Mark {
        /** The reader has the row with this hash. */
        PRESENT('P'),
        /** The reader may have any version of the row, or none. */
        DOUBTFUL('D'),
        /** The reader was told to delete the row. Only notes hold this. */
        ABSENT('A'),
        /** The reader chose to skip the row with this hash, which counts as having it. */
        WITHHELD('W'),
        /** In a branch: a page of keys below this one. The value holds its id and its number of entries. */
        LEAF('L'),
        /** In a branch: another branch, likewise. */
        BRANCH('B');

        private static final List<Mark> ALL = List.of(values());

        private final byte code;

        Mark(char code) {
            this.code = (byte) code;
        }

        static Mark of(byte code) {
            for (Mark mark : ALL) {
                if (mark.code == code) {
                    return mark;
                }
            }
            throw new IllegalArgumentException("Unknown ledger mark");
        }
    }

    static Entry doubtful(byte[] key) {
        return new Entry(key, Mark.DOUBTFUL, 0);
    }

    static Entry absent(byte[] key) {
        return new Entry(key, Mark.ABSENT, 0);
    }

    boolean holds(long hash) {
        return (mark == Mark.PRESENT || mark == Mark.WITHHELD) && value == hash;
    }

    boolean wasSentBy(long run) {
        return mark == Mark.DOUBTFUL && value == run;
    }

    int packedBytes() {
        return FIXED_BYTES + key.length;
    }

    static byte[] pack(List<Entry> entries) {
        ByteBuffer packed = ByteBuffer.allocate(
                entries.stream().mapToInt(Entry::packedBytes).sum());
        for (Entry entry : entries) {
            packed.putShort((short) entry.key.length)
                    .put(entry.key)
                    .put(entry.mark.code)
                    .putLong(entry.value);
        }
        return packed.array();
    }

    static List<Entry> unpack(byte[] bytes) {
        ByteBuffer packed = ByteBuffer.wrap(bytes);
        List<Entry> entries = new ArrayList<>();
        while (packed.hasRemaining()) {
            byte[] key = new byte[packed.getShort()];
            packed.get(key);
            entries.add(new Entry(key, Mark.of(packed.get()), packed.getLong()));
        }
        return entries;
    }
}
