package dev.tidemark.capture;

import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import java.util.List;
import java.util.Set;

/** What a delta method tells those who define an entity, and their DBA. Nothing here changes the source. */
public interface CaptureSetup {

    /**
     * @param delta the definition with exact names and defaults filled in
     * @param warnings what may be slow or wrong, whatever else is set
     * @param blindSpots the changes that this capture can miss, one sentence each and with no remedy. If there are any,
     *     a new entity is compared with a ledger, and they become warnings only where that is turned off
     */
    record Checked(Delta delta, List<String> warnings, List<String> blindSpots) {
        public Checked(Delta delta, List<String> warnings) {
            this(delta, warnings, List.of());
        }
    }

    /** Checks a definition against its source. The key and {@code deletedWhen} are resolved already. */
    Checked check(CapturedEntity captured, Relation relation);

    /** Refuses masks that the method could not keep to, for a definition that has passed {@link #check}. */
    default void checkMasks(CapturedEntity captured, Relation relation, Set<String> masked) {}

    /** What the method needs beyond reading the origin. */
    default List<Privilege> authorization(CapturedEntity captured) {
        return List.of();
    }

    /** The DDL that installs or removes the capture; empty if it needs none. */
    default String script(CapturedEntity captured, boolean remove) {
        return "";
    }
}
