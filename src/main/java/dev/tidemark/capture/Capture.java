package dev.tidemark.capture;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One delta method. Each is a Spring bean, keeps nothing about a run in memory between calls, and may be called by any
 * instance. Where it can no longer be trusted, any method fails with {@code NEEDS_REINIT} and the reason.
 */
public interface Capture {

    /** The definition with exact names and defaults filled in, and what may lose rows or be slow. */
    record Checked(DeltaSpec delta, List<String> warnings) {}

    /** A subscription that some installation has registered in a source. */
    record Registration(String installation, String name, String entity, String subscriber, Instant createdAt) {}

    /** What a subscription keeps in its source; null where that is nothing or unknown. */
    record Footprint(@Nullable Long logRows, @Nullable Long logBytes) {
        public static final Footprint NONE = new Footprint(null, null);
    }

    boolean serves(Source source, DeltaSpec delta);

    /** Checks a definition, and changes nothing. The key and {@code deletedWhen} are resolved already. */
    Checked check(CapturedEntity captured, Relation relation);

    /** Every method also runs INIT, DELTA and FULL. */
    default Set<RunType> extraRunTypes() {
        return Set.of();
    }

    /** Refuses a subscription whose changes the source cannot serve, before it is stored and has an id. */
    default void admit(CapturedSubscription subscription) {}

    /**
     * Fixes the bounds, installing what an INIT needs. Blocks for a moment at most. Until a package is stored, the same
     * run may be planned again.
     *
     * @param memo from the last {@link Planning.Waiting} of this run
     */
    Planning plan(CapturedSubscription subscription, CaptureRequest request, @Nullable String memo);

    /** Writes the rows behind the writer's checkpoint. Returns the plan, with whatever only reading could tell. */
    Plan read(CapturedSubscription subscription, CaptureRequest request, Plan plan, RunWriter writer);

    /** The position for a pointer that a user typed. */
    default Position positionAt(CapturedSubscription subscription, String pointer) {
        throw ProblemCode.INVALID_DEFINITION.because(
                "Only NUMERIC, CALDAY and TIMESTAMP have a pointer that can be set, and '"
                        + subscription.entity().name() + "' uses "
                        + subscription.entity().delta().method() + ".");
    }

    /**
     * Called at each upkeep interval, perhaps while a run is going: checks the capture's health and prunes.
     *
     * @param keepFrom no run will ever again ask for changes before this position; null while the subscription has none, as
     *     before or during an initial load
     */
    default Footprint maintain(CapturedSubscription subscription, @Nullable Position keepFrom) {
        return Footprint.NONE;
    }

    /** Removes all that is kept for a dropped subscription. Repeatable; if it fails it is tried again. */
    default void release(CapturedSubscription subscription) {}

    /** What the method needs beyond reading the origin. */
    default List<Privilege> authorization(CapturedEntity captured) {
        return List.of();
    }

    /** The DDL that installs or removes the capture; empty if it needs none. */
    default String script(CapturedEntity captured, boolean remove) {
        return "";
    }

    /** The subscriptions of all installations that this method has registered in a source, whatever its vendor. */
    default List<Registration> registrations(Source source) {
        return List.of();
    }
}
