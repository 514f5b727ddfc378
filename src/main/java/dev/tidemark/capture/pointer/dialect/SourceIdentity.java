package dev.tidemark.capture.pointer.dialect;

import dev.tidemark.capture.pointer.watermark.Watermark;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * The signs by which a pointer tells that its source has been reset since the last run. Each is null where it is unknown.
 *
 * @param database changes when the rows have been restored into another database
 * @param storage changes when a table is emptied, rewritten or made again, or its server is recovered from a backup
 * @param counter changes when the sequence that fills the pointer column is restarted or made again
 * @param counterValue the last number that the pointer column's counter has given out
 */
public record SourceIdentity(
        @Nullable String database,
        @Nullable String storage,
        @Nullable String counter,
        @Nullable BigDecimal counterValue) {

    public static final SourceIdentity UNKNOWN = new SourceIdentity(null, null, null, null);

    public boolean isOtherDatabaseThan(SourceIdentity before) {
        return differ(database, before.database);
    }

    public boolean isRewrittenSince(SourceIdentity before) {
        return differ(storage, before.storage);
    }

    /**
     * Whether new rows get numbers that the pointer has passed. Values that merely end before the pointer prove
     * nothing, since the newest rows may have been deleted, and neither does a rewrite such as VACUUM FULL.
     *
     * @param endsEarly whether the source has rows, and their values end before the pointer
     */
    public boolean counterWasReset(SourceIdentity before, Watermark pointer, boolean endsEarly) {
        boolean wentBack = counterValue != null
                && before.counterValue != null
                && counterValue.compareTo(before.counterValue) < 0
                && pointer.ranges().values().stream().anyMatch(value -> value.compareTo(counterValue) > 0);
        boolean restarted = differ(counter, before.counter)
                && !isOtherDatabaseThan(before)
                && !pointer.ranges().isEmpty();
        return wentBack || (isRewrittenSince(before) && (restarted || endsEarly));
    }

    /** A counter that has given out nothing since it was set has no value, so the last known one stays. */
    public SourceIdentity following(SourceIdentity before) {
        return counterValue == null ? new SourceIdentity(database, storage, counter, before.counterValue) : this;
    }

    private static boolean differ(@Nullable String now, @Nullable String before) {
        return now != null && before != null && !now.equals(before);
    }
}
