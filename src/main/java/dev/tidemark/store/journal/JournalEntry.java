package dev.tidemark.store.journal;

import org.jspecify.annotations.Nullable;

/**
 * One image of a row.
 *
 * @param values as the feed's spec lists them, in the source's own spelling; null for NULL
 */
@SuppressWarnings("ArrayRecordComponent")
public record JournalEntry(Commit commit, Kind kind, byte[] @Nullable [] values) {
    /** The order is stored. */
    public enum Kind {
        INSERTED,
        /** The row before an update. In an ordered feed, the next entry is the row after it. */
        REPLACED,
        UPDATED,
        DELETED
    }

    /**
     * @param position where the commit is in the source's log
     * @param micros the time of the commit, since 1970
     */
    public record Commit(long transaction, long position, long micros) {
        long numberIn(Feed feed) {
            return feed.ordered() ? position : transaction;
        }
    }
}
