package dev.tidemark.capture;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Row;
import dev.tidemark.source.Source;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What runs ask of a delta method: to fix their bounds, and to read their rows. */
public interface Capture {

    /** Every method also runs INIT, DELTA and FULL. */
    default Set<RunType> extraRunTypes() {
        return Set.of();
    }

    /** Whether a DELTA from a pinned source brings its reader to exactly the pinned instant. */
    default boolean canPin() {
        return false;
    }

    /**
     * Asks once, for many subscriptions of this method, which would certainly have an empty DELTA at the pinned instant.
     *
     * @param positions by the subscription's id
     */
    default Set<Long> unchanged(Source pinned, Map<Long, Position> positions) {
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

    /**
     * Writes all that the subscription selects, each key once and in key order, for a comparison with the ledger.
     *
     * @param delta the plan of the delta that the comparison stands behind; null if it stands alone
     * @param waiting takes the rows beyond that plan's upper bound, in place of the writer
     */
    default void scan(
            CapturedSubscription subscription,
            CaptureRequest request,
            @Nullable Plan delta,
            RunWriter writer,
            Consumer<Row> waiting) {
        FullScan.read(subscription, request.asFull(), writer);
    }

    /**
     * Whether a delta from this position may find something, for a continuous schedule. It is asked several times a second
     * and outside any run, so it is cheap and changes nothing. A capture that announces its changes need not answer.
     */
    default boolean hasChanges(CapturedSubscription subscription, Position position) {
        return false;
    }

    /** The position for a pointer that a user typed. */
    default Position positionAt(CapturedSubscription subscription, String pointer) {
        throw ProblemCode.INVALID_DEFINITION.because(
                "Only NUMERIC, CALDAY and TIMESTAMP have a pointer that can be set, and '"
                        + subscription.entity().name() + "' uses "
                        + subscription.entity().delta().method() + ".");
    }
}
