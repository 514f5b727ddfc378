package dev.tidemark.capture.compare;

import java.util.ArrayList;
import java.util.List;

/** Counts keys, and keeps them in memory for as long as they are few. */
final class FewKeys {
    private static final int MOST_BYTES = 4 * 1024 * 1024;
    private static final int OBJECT_BYTES = 24;

    private final List<byte[]> keys = new ArrayList<>();
    private long count;
    private long bytes;

    void add(byte[] key) {
        count++;
        bytes += key.length + OBJECT_BYTES;
        if (hasAll()) {
            keys.add(key);
        }
    }

    long count() {
        return count;
    }

    boolean hasAll() {
        return bytes <= MOST_BYTES;
    }

    List<byte[]> sorted() {
        keys.sort(Entry.KEY_ORDER);
        return keys;
    }
}
