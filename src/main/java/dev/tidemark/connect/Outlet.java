package dev.tidemark.connect;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/**
 * Connect, as the feed of one source partition sees it.
 *
 * @param commits counts the task's offset commits
 */
record Outlet(
        Map<String, String> partition,
        BlockingQueue<List<SourceRecord>> batches,
        OffsetStorageReader offsets,
        AtomicLong commits) {

    void send(List<SourceRecord> batch) throws InterruptedException {
        batches.put(batch);
    }

    /** Reads to the end of the offsets topic, so it is not for every turn. */
    Optional<Offset> storedOffset() {
        return Optional.ofNullable(offsets.offset(partition)).map(Offset::of);
    }
}
