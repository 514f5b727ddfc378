package dev.tidemark.capture;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's bounds. They are stored before the first package, and a resumed run reads the same.
 *
 * @param next the subscription's position once the run is complete; null to leave it (REPEAT, FULL, RECONCILE)
 * @param bounds the capture's own versioned record as JSON
 * @param from the selection's lower end, for users
 * @param guard null for methods that have none
 * @param heldBy the open transactions that hold the pointer back, which may be worth an alarm
 * @param openDay the running day, which holds a CALDAY pointer back by design
 * @param empty true if it is certain that there is nothing to read, so that {@code read} is not called
 * @param resumable whether rows come in key order, so that the run can go on behind its checkpoint
 * @param comparing null unless the ledger may add rows to the run
 */
public record Plan(
        @Nullable Position next,
        String bounds,
        @Nullable String from,
        @Nullable String to,
        @Nullable Guard guard,
        @Nullable String heldBy,
        @Nullable String openDay,
        List<String> warnings,
        boolean empty,
        boolean resumable,
        @Nullable Comparing comparing)
        implements Planning {

    public enum Guard {
        CLEAR,
        HELD,
        OFF
    }

    /** Whether the ledger's rows come beside the capture's, or the capture has none. */
    public enum Comparing {
        ALSO,
        ONLY
    }

    /** What holds the pointer back, for users. */
    public @Nullable String holder() {
        return heldBy == null ? openDay : heldBy;
    }

    public static Plan of(@Nullable Position next, String bounds) {
        return new Plan(next, bounds, null, null, null, null, null, List.of(), false, true, null);
    }

    public Plan leadingTo(@Nullable Position position) {
        return new Plan(position, bounds, from, to, guard, heldBy, openDay, warnings, empty, resumable, comparing);
    }

    public Plan selecting(@Nullable String lower, @Nullable String upper) {
        return new Plan(next, bounds, lower, upper, guard, heldBy, openDay, warnings, empty, resumable, comparing);
    }

    public Plan guarded(Guard verdict, @Nullable String transactions, @Nullable String day) {
        return new Plan(next, bounds, from, to, verdict, transactions, day, warnings, empty, resumable, comparing);
    }

    public Plan warning(List<String> more) {
        List<String> all =
                Stream.concat(warnings.stream(), more.stream()).distinct().toList();
        return new Plan(next, bounds, from, to, guard, heldBy, openDay, all, empty, resumable, comparing);
    }

    public Plan emptyIf(boolean certain) {
        return new Plan(next, bounds, from, to, guard, heldBy, openDay, warnings, certain, resumable, comparing);
    }

    /** A capture may ask for this where its entity reconciles, if it has cause to think that it has missed changes. */
    public Plan compared() {
        Comparing wanted = Objects.requireNonNullElse(comparing, empty ? Comparing.ONLY : Comparing.ALSO);
        return new Plan(next, bounds, from, to, guard, heldBy, openDay, warnings, false, resumable, wanted);
    }

    public Plan resumableIf(boolean inKeyOrder) {
        return new Plan(next, bounds, from, to, guard, heldBy, openDay, warnings, empty, inKeyOrder, comparing);
    }
}
