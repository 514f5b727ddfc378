package dev.tidemark.connect.reader;

import dev.tidemark.connect.convert.RecordDecoder;
import dev.tidemark.connect.convert.SourceOffset;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A record that reports its fate to its run's delivery. */
public final class RunRecord extends SourceRecord {
    private final SourceOffset offset;
    private final boolean endsRow;
    private final RunDelivery delivery;
    private final DroppedRecords dropped;

    /** @param endsRow false if another record of the same row follows, so that a restart must begin before this one */
    RunRecord(
            SourcePartition partition,
            SourceOffset offset,
            boolean endsRow,
            String topic,
            RecordDecoder.Decoded row,
            RunDelivery delivery) {
        super(
                partition.key(),
                partition.dropped().offsetToStore(endsRow ? offset : offset.previous()),
                topic,
                null,
                row.key().schema(),
                row.key().value(),
                row.value().schema(),
                row.value().value(),
                null,
                row.headers());
        this.offset = offset;
        this.endsRow = endsRow;
        this.delivery = delivery;
        dropped = partition.dropped();
    }

    SourceOffset offset() {
        return offset;
    }

    public void settle(boolean written) {
        // The drop is noted first, so that the run never looks whole without this record.
        dropped.settle(this, written);
        delivery.settle(endsRow ? offset : offset.previous(), written);
    }

    /** An exactly-once worker keeps every record in a hash map, and the inherited methods walk the whole schema. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RunRecord record
                && delivery == record.delivery
                && offset.equals(record.offset)
                && endsRow == record.endsRow;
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
