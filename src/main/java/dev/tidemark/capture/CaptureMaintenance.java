package dev.tidemark.capture;

import dev.tidemark.source.Source;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Looks after what a delta method keeps in a source, between runs and after the last. */
public interface CaptureMaintenance {

    /** A subscription that some installation has registered in a source. */
    record Registration(String installation, String name, String entity, String subscriber, Instant createdAt) {}

    /**
     * What the state database has of a subscription.
     *
     * @param keepFrom no run will ever again ask for changes before this position
     */
    record Positions(Position current, Position keepFrom) {}

    /** What a subscription keeps in its source; null where that is nothing or unknown. */
    record Footprint(@Nullable Long logRows, @Nullable Long logBytes) {
        public static final Footprint NONE = new Footprint(null, null);
    }

    /**
     * Called at each upkeep interval, perhaps while a run is going: checks the capture's health and prunes.
     *
     * @param positions null while the subscription has none, as before or during an initial load
     */
    default Footprint maintain(CapturedSubscription subscription, @Nullable Positions positions) {
        return Footprint.NONE;
    }

    /** Removes all that is kept for a dropped subscription. Repeatable; if it fails it is tried again. */
    default void release(CapturedSubscription subscription) {}

    /**
     * Looks after what no subscription of ours does in a source, whatever its vendor.
     *
     * @param predecessors the installations that ours is a copy of, which may be alive or gone for good
     */
    default void sweep(Source source, List<String> predecessors) {}

    /** The subscriptions of all installations that this method has registered in a source, whatever its vendor. */
    default List<Registration> registrations(Source source) {
        return List.of();
    }
}
