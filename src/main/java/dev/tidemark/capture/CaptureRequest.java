package dev.tidemark.capture;

import dev.tidemark.source.Filter;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run asks of a capture. It stays the same when the run is resumed.
 *
 * @param run the run's number, which grows through reinits
 * @param position null for INIT, and for a FULL run before any initial load
 * @param repeatPosition for REPEAT: the position before the last run that had rows; null if that was the initial load
 * @param withData false for an INIT that only fixes a position
 * @param initFilters narrow this run beyond the subscription's filters: an INIT's, or a FULL run's own
 * @param startPointer for INIT: deliver only the delta behind this value, as typed; a JSON object with {@code rangeBy}
 * @param until stands in for the clock or the largest value, as typed
 * @param ownColumns whether a FULL run has other columns than its subscription
 * @param fence throws if the run has been cancelled or taken over. Run it between locking or listing what the plan
 *     changes in the source and changing it, so that an instance that has stalled cannot undo its successor's work
 */
public record CaptureRequest(
        long run,
        RunType type,
        @Nullable Position position,
        @Nullable Position repeatPosition,
        boolean withData,
        List<Filter> initFilters,
        @Nullable String startPointer,
        @Nullable String until,
        boolean ownColumns,
        ReaderCopy copy,
        Runnable fence) {

    /** Whether the run is the subscription's whole content. */
    public boolean replaces() {
        return (type == RunType.INIT || type == RunType.FULL)
                && withData
                && initFilters.isEmpty()
                && startPointer == null
                && !ownColumns;
    }

    /** The REPEAT of the changes between an earlier position and this request's. */
    public CaptureRequest repeatingFrom(Position earlier) {
        return new CaptureRequest(
                run, RunType.REPEAT, position, earlier, true, List.of(), null, null, false, copy, fence);
    }

    /** A FULL run of all that the subscription selects. */
    public CaptureRequest asFull() {
        return new CaptureRequest(run, RunType.FULL, position, null, true, List.of(), null, null, false, copy, fence);
    }

    /** All that a row must match to be delivered by this run. */
    public List<Filter> filtersWith(CapturedSubscription subscription) {
        return Stream.concat(subscription.filters().stream(), initFilters.stream())
                .toList();
    }
}
