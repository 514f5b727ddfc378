package dev.tidemark.capture.pointer.guard;

import dev.tidemark.capture.pointer.watermark.Watermark;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * An upper bound on its way to becoming the pointer. Every transaction that could still commit a row below it was open
 * when it was taken, so it is safe once those have ended. Open transactions are listed twice, because one may have
 * been prepared under another name, or be the second of one message and carry the first one's time.
 *
 * @param listings how many of the two have been made
 * @param awaited the transactions of the last listing that are still open
 */
public record PendingWatermark(Watermark mark, int listings, Set<String> awaited) {
    private static final int LISTINGS = 2;

    static PendingWatermark at(Watermark mark) {
        return new PendingWatermark(mark, 0, Set.of());
    }

    /** A listing that shows the awaited to have ended is not the next one: it may have missed their successors. */
    PendingWatermark seeing(Set<String> open) {
        if (needsListing()) {
            return new PendingWatermark(mark, listings + 1, open);
        }
        return new PendingWatermark(
                mark, listings, awaited.stream().filter(open::contains).collect(Collectors.toSet()));
    }

    boolean needsListing() {
        return awaited.isEmpty() && listings < LISTINGS;
    }

    boolean hasCleared() {
        return awaited.isEmpty() && listings == LISTINGS;
    }

    /** Whether this one is as far, and clears no later. */
    boolean supersedes(PendingWatermark other) {
        return mark.reaches(other.mark) && listings >= other.listings && other.awaited.containsAll(awaited);
    }
}
