package dev.tidemark.connect;

import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A record that reports its fate to its run's tally. */
final class RunRecord extends SourceRecord {
    private final Offset offset;
    private final Tally tally;

    RunRecord(Map<String, String> partition, Offset offset, String topic, RecordDecoder.Decoded row, Tally tally) {
        super(
                partition,
                offset.toMap(),
                topic,
                null,
                row.key().schema(),
                row.key().value(),
                row.value().schema(),
                row.value().value(),
                null,
                row.headers());
        this.offset = offset;
        this.tally = tally;
    }

    void settle(boolean written) {
        tally.settle(offset, written);
    }

    /** An exactly-once worker keeps every record in a hash map, and the inherited methods walk the whole schema. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RunRecord record && tally == record.tally && offset.equals(record.offset);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(offset.pack() * 1_000_003 + offset.record());
    }

    /** The worker logs records, and no row belongs in a log. */
    @Override
    public String toString() {
        return "record " + offset + " for " + topic();
    }
}
