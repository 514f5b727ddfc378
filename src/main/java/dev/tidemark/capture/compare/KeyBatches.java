package dev.tidemark.capture.compare;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** Gathers keys into batches, each small enough to be looked up in the source with one statement. */
final class KeyBatches {
    private static final int BATCH_BYTES = 32 * 1024;

    private final RowKeys keys;
    private final BiConsumer<Set<byte[]>, List<List<String>>> lookUp;
    private final Set<byte[]> batch = new TreeSet<>(Entry.KEY_ORDER);
    private int bytes;

    /** @param lookUp takes each batch as the ledger's keys, and as their values */
    KeyBatches(RowKeys keys, BiConsumer<Set<byte[]>, List<List<String>>> lookUp) {
        this.keys = keys;
        this.lookUp = lookUp;
    }

    void add(Entry entry) {
        batch.add(entry.key());
        bytes += entry.packedBytes();
        if (bytes >= BATCH_BYTES) {
            flush();
        }
    }

    void flush() {
        if (!batch.isEmpty()) {
            lookUp.accept(batch, batch.stream().map(keys::values).toList());
            batch.clear();
            bytes = 0;
        }
    }
}
