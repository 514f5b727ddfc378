package dev.tidemark.capture.compare;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Packs entries into batches, each small enough for one statement or transaction. */
final class Batches implements Consumer<Entry> {
    private static final int BATCH_BYTES = 512 * 1024;

    private final Consumer<byte[]> destination;
    private final List<Entry> entries = new ArrayList<>();
    private int bytes;

    Batches(Consumer<byte[]> destination) {
        this.destination = destination;
    }

    @Override
    public void accept(Entry entry) {
        entries.add(entry);
        bytes += entry.packedBytes();
        if (bytes >= BATCH_BYTES) {
            flush();
        }
    }

    void flush() {
        if (!entries.isEmpty()) {
            destination.accept(Entry.pack(entries));
            entries.clear();
            bytes = 0;
        }
    }
}
