package dev.tidemark.store.spill;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * The frames that this instance has just made for a run that someone follows, who is spared fetching and decompressing
 * them. They are found only through their package's row, so none is seen before it is durable.
 */
@Component
class FreshFrames {
    /** A package that is being sent, and the next one. What does not fit is read from the table. */
    private static final long MOST_BYTES = 24 << 20;

    private record Place(SpillPackage.Key owner, int attempt, long start) {}

    record Fresh(Frame frame, int storedBytes) {}

    private final Map<Long, Integer> followers = new HashMap<>();
    private final Map<Place, Fresh> frames = new HashMap<>();

    /** Runs that share a scan have the same frames, which count once. */
    private final Map<Frame, Integer> places = new HashMap<>();

    private long bytes;

    synchronized void follow(long runId) {
        followers.merge(runId, 1, Integer::sum);
    }

    synchronized void unfollow(long runId) {
        if (followers.merge(runId, -1, FreshFrames::sumOrNone) == null) {
            frames.keySet().stream()
                    .filter(place -> place.owner().runId() == runId)
                    .toList()
                    .forEach(this::discard);
        }
    }

    synchronized void offer(SpillPackage owner, long start, Fresh fresh) {
        Frame frame = fresh.frame();
        int weight = places.containsKey(frame) ? 0 : frame.heldBytes();
        if (followers.containsKey(owner.id().runId()) && bytes + weight <= MOST_BYTES) {
            frame.retain();
            frames.put(new Place(owner.frames(), owner.attempt(), start), fresh);
            places.merge(frame, 1, Integer::sum);
            bytes += weight;
        }
    }

    /** The size of a frame's lines, or 0 if it is not here. */
    synchronized int sizeOf(SpillPackage owner, long start) {
        Fresh fresh = frames.get(new Place(owner.frames(), owner.attempt(), start));
        return fresh == null ? 0 : fresh.frame().bytes();
    }

    /** The caller then holds the frame. */
    synchronized @Nullable Fresh take(SpillPackage owner, long start) {
        return remove(new Place(owner.frames(), owner.attempt(), start));
    }

    synchronized void discard(SpillPackage owner, long start) {
        discard(new Place(owner.frames(), owner.attempt(), start));
    }

    private void discard(Place place) {
        Fresh fresh = remove(place);
        if (fresh != null) {
            fresh.frame().release();
        }
    }

    private @Nullable Fresh remove(Place place) {
        Fresh fresh = frames.remove(place);
        if (fresh != null && places.merge(fresh.frame(), -1, FreshFrames::sumOrNone) == null) {
            bytes -= fresh.frame().heldBytes();
        }
        return fresh;
    }

    private static @Nullable Integer sumOrNone(int count, int more) {
        return count + more == 0 ? null : count + more;
    }
}
