package dev.tidemark.connect.reader;

import dev.tidemark.connect.convert.SourceOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/**
 * One entity's or table's source partition in Connect: where its records go, and what has become of them.
 *
 * @param key identifies the partition among the stored offsets
 * @param commits counts the task's offset commits
 */
public record SourcePartition(
        Map<String, String> key,
        BlockingQueue<List<SourceRecord>> batches,
        OffsetStorageReader offsets,
        AtomicLong commits,
        DroppedRecords dropped) {

    SourcePartition withKey(Map<String, String> other) {
        return new SourcePartition(other, batches, offsets, commits, dropped);
    }

    void send(List<SourceRecord> batch) throws InterruptedException {
        batches.put(batch);
    }

    /** Reads to the end of the offsets topic, so it is not for every turn. */
    Optional<SourceOffset> storedOffset() {
        return Optional.ofNullable(offsets.offset(key)).map(SourceOffset::of);
    }
}
