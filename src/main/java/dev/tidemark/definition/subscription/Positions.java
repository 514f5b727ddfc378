package dev.tidemark.definition.subscription;

import dev.tidemark.capture.Position;
import jakarta.persistence.Embeddable;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Where a subscription stands, and where it stood before its last run with rows. */
@Embeddable
public class Positions {
    /** False until the initial load is complete, even where a start pointer gives a position. */
    private boolean initialized;

    /** Counts reinits, so that a verdict on an earlier position can be told and ignored. */
    private int generation;

    private @Nullable String pointer;
    private @Nullable String pointerState;
    private @Nullable String repeatPointer;
    private @Nullable String repeatState;
    private @Nullable Instant repeatSetAt;

    /** Moves the pointer. After a run with rows, the pointer before it becomes the repeat pointer. */
    public void advanceTo(Position next, boolean hadRows, Instant now) {
        if (hadRows) {
            repeatPointer = pointer;
            repeatState = pointerState;
            repeatSetAt = now;
        }
        pointer = next.pointer();
        pointerState = next.state();
        initialized = true;
    }

    /** Forgets both pointers, so that the next run is an initial load. */
    public void startOver(@Nullable Position start) {
        pointer = start == null ? null : start.pointer();
        pointerState = start == null ? null : start.state();
        repeatPointer = null;
        repeatState = null;
        repeatSetAt = null;
        initialized = false;
        generation++;
    }

    /** Null until the initial load is complete. */
    public @Nullable Position current() {
        return initialized ? positionOf(pointer, pointerState) : null;
    }

    public @Nullable Position repeat() {
        return positionOf(repeatPointer, repeatState);
    }

    /** The oldest position that a run may still ask for: the repeat pointer's claim ends with the retention. */
    public @Nullable Position oldestNeeded(Instant now, Duration retention) {
        boolean repeatable = repeatPointer != null && repeatSetAt != null && now.isBefore(repeatSetAt.plus(retention));
        return repeatable ? repeat() : current();
    }

    boolean isInitialized() {
        return initialized;
    }

    public int generation() {
        return generation;
    }

    public @Nullable String pointer() {
        return pointer;
    }

    public @Nullable String repeatPointer() {
        return repeatPointer;
    }

    private static @Nullable Position positionOf(@Nullable String pointer, @Nullable String state) {
        return pointer == null || state == null ? null : new Position(pointer, state);
    }
}
