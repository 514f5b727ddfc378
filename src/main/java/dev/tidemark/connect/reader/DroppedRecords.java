package dev.tidemark.connect.reader;

import dev.tidemark.connect.convert.SourceOffset;
import java.util.AbstractMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Notices the first of an entity's records that Connect drops under {@code errors.tolerance=all}, and keeps the stored
 * offset before it. Without that setting, only a transformation drops a record, and does so on purpose.
 */
public final class DroppedRecords {
    private final boolean toleratesErrors;
    private volatile @Nullable SourceOffset first;
    private volatile @Nullable RunRecord lastWritten;

    public DroppedRecords(boolean toleratesErrors) {
        this.toleratesErrors = toleratesErrors;
    }

    void settle(RunRecord record, boolean written) {
        if (toleratesErrors && written) {
            lastWritten = record;
        } else if (toleratesErrors) {
            noteDropped(record.offset());
        }
    }

    private synchronized void noteDropped(SourceOffset offset) {
        first = first().filter(offset::isAfter).orElse(offset);
    }

    Optional<SourceOffset> first() {
        return Optional.ofNullable(first);
    }

    Optional<RunRecord> lastWritten() {
        return Optional.ofNullable(lastWritten);
    }

    /**
     * Gives the offset that Connect is to store for a record. Connect counts a record that Kafka refused as done, and
     * would store its offset. But it tells the task first and serializes the map later, so the map is a live view.
     */
    Map<String, Object> offsetToStore(SourceOffset offset) {
        if (!toleratesErrors) {
            return offset.toMap();
        }
        return new AbstractMap<>() {
            @Override
            public Set<Map.Entry<String, Object>> entrySet() {
                return first().map(SourceOffset::previous)
                        .filter(offset::isAfter)
                        .orElse(offset)
                        .toMap()
                        .entrySet();
            }
        };
    }
}
