package dev.tidemark.capture.compare;

import dev.tidemark.capture.RunWriter;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The keys that a capture has sent in this attempt. A few stay in memory, and many go into pages of their own. */
final class SentKeys {
    private static final int MOST_BYTES = 4 * 1024 * 1024;
    private static final int OBJECT_BYTES = 64;

    private final Pages overflow;
    private final RunWriter writer;
    private final Set<byte[]> recent = new TreeSet<>(Entry.KEY_ORDER);
    private @Nullable Lookup earlier;
    private int bytes;

    SentKeys(Pages overflow, RunWriter writer) {
        this.overflow = overflow;
        this.writer = writer;
    }

    void add(byte[] key) {
        recent.add(key);
        bytes += key.length + OBJECT_BYTES;
        if (bytes > MOST_BYTES) {
            if (earlier == null) {
                writer.commit(overflow::clear);
                writer.withCompletion(overflow.store()::deleteAll);
            }
            writer.commit(
                    () -> overflow.apply(recent.stream().map(Entry::doubtful).toList()));
            earlier = new Lookup(overflow);
            recent.clear();
            bytes = 0;
        }
    }

    boolean contains(byte[] key) {
        return recent.contains(key) || (earlier != null && earlier.peek(key) != null);
    }
}
