package dev.tidemark.store.journal;

import dev.tidemark.rows.Compression;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one feed that are not stored yet, and their format. A commit is a marker and three 64-bit numbers. An
 * entry is its kind, a 16-bit count, and each value behind its 32-bit length, which is -1 for NULL.
 */
final class ChunkBuffer {
    private static final byte COMMIT = -1;
    private static final int COMMIT_BYTES = 1 + 3 * Long.BYTES;
    private static final JournalEntry.Kind[] KINDS = JournalEntry.Kind.values();

    private final Feed feed;
    private final @Nullable String gap;
    private final List<Long> transactions = new ArrayList<>();
    private ByteBuffer bytes = ByteBuffer.allocate(256);
    private int entries;

    /** @param gap why the transactions of this chunk could not be recorded; null for a chunk of entries */
    ChunkBuffer(Feed feed, @Nullable String gap) {
        this.feed = feed;
        this.gap = gap;
    }

    static void read(byte[] chunk, Predicate<JournalEntry.Commit> wanted, Consumer<JournalEntry> reader) {
        ByteBuffer in = ByteBuffer.wrap(chunk);
        JournalEntry.Commit commit = null;
        while (in.hasRemaining()) {
            byte marker = in.get();
            if (marker == COMMIT) {
                JournalEntry.Commit next = new JournalEntry.Commit(in.getLong(), in.getLong(), in.getLong());
                commit = wanted.test(next) ? next : null;
                continue;
            }
            byte[][] values = new byte[in.getShort()][];
            for (int i = 0; i < values.length; i++) {
                int length = in.getInt();
                if (length >= 0) {
                    values[i] = new byte[length];
                    in.get(values[i]);
                }
            }
            if (commit != null) {
                reader.accept(new JournalEntry(commit, KINDS[marker], values));
            }
        }
    }

    void enter(JournalEntry.Commit commit) {
        long number = commit.numberIn(feed);
        if (transactions.isEmpty() || transactions.get(transactions.size() - 1) != number) {
            transactions.add(number);
            reserve(COMMIT_BYTES)
                    .put(COMMIT)
                    .putLong(commit.transaction())
                    .putLong(commit.position())
                    .putLong(commit.micros());
        }
    }

    void add(JournalEntry.Kind kind, byte[] @Nullable [] values) {
        int size = 1 + Short.BYTES;
        for (byte[] value : values) {
            size += Integer.BYTES + (value == null ? 0 : value.length);
        }
        reserve(size).put((byte) Arrays.asList(KINDS).indexOf(kind)).putShort((short) values.length);
        for (byte[] value : values) {
            if (value == null) {
                bytes.putInt(-1);
            } else {
                bytes.putInt(value.length).put(value);
            }
        }
        entries++;
    }

    Feed feed() {
        return feed;
    }

    @Nullable
    String gap() {
        return gap;
    }

    int entries() {
        return entries;
    }

    int size() {
        return bytes.position();
    }

    long[] transactions() {
        return transactions.stream().mapToLong(Long::longValue).toArray();
    }

    byte[] compressed() {
        return Compression.compress(bytes.array(), size());
    }

    private ByteBuffer reserve(int more) {
        if (bytes.remaining() < more) {
            bytes = ByteBuffer.allocate(Math.max(size() + more, bytes.capacity() / 2 * 3))
                    .put(bytes.flip());
        }
        return bytes;
    }
}
