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
    private long bytes;

    synchronized void follow(long runId) {
        followers.merge(runId, 1, Integer::sum);
    }

    synchronized void unfollow(long runId) {
        if (followers.merge(runId, -1, (count, less) -> count == 1 ? null : count + less) == null) {
            frames.keySet().stream()
                    .filter(place -> place.owner().runId() == runId)
                    .toList()
                    .forEach(this::remove);
        }
    }

    synchronized void offer(SpillPackage owner, long start, Fresh fresh) {
        int weight = fresh.frame().heldBytes();
        if (followers.containsKey(owner.id().runId()) && bytes + weight <= MOST_BYTES) {
            frames.put(new Place(owner.frames(), owner.attempt(), start), fresh);
            bytes += weight;
        }
    }

    /** The size of a frame's lines, or 0 if it is not here. */
    synchronized int sizeOf(SpillPackage owner, long start) {
        Fresh fresh = frames.get(new Place(owner.frames(), owner.attempt(), start));
        return fresh == null ? 0 : fresh.frame().bytes();
    }

    synchronized @Nullable Fresh take(SpillPackage owner, long start) {
        return remove(new Place(owner.frames(), owner.attempt(), start));
    }

    private @Nullable Fresh remove(Place place) {
        Fresh fresh = frames.remove(place);
        if (fresh != null) {
            bytes -= fresh.frame().heldBytes();
        }
        return fresh;
    }
}
