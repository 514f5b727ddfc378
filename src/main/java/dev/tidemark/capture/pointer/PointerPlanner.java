package dev.tidemark.capture.pointer;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RunType;
import dev.tidemark.input.Json;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Fixes the bounds of one run. */
final class PointerPlanner {
    private static final String AHEAD_OF_VALUES = "The pointer is beyond the source's largest value. Unless the newest"
            + " rows were deleted, the counter has gone back and new rows are skipped: reinit, or move the pointer back.";
    private static final String AHEAD_OF_CLOCK = "The pointer is ahead of the source's clock, so rows that are written"
            + " now are skipped. Check that clock, and reinit or move the pointer back.";

    private final PointerDialect dialect;
    private final GuardSettings settings;
    private final CapturedSubscription subscription;
    private final CaptureRequest request;
    private final Delta.Pointer delta;
    private final Notation notation;

    /** What the source says as the run begins. */
    private record Survey(Relation relation, Stamp stamp, UpperBound upper, List<String> warnings) {}

    PointerPlanner(
            PointerDialect dialect, GuardSettings settings, CapturedSubscription subscription, CaptureRequest request) {
        this.dialect = dialect;
        this.settings = settings;
        this.subscription = subscription;
        this.request = request;
        this.delta = Delta.Pointer.of(subscription.entity());
        this.notation = Notation.of(delta);
    }

    Planning plan(@Nullable String memo) {
        Position position = request.position();
        Progress progress = position == null ? null : Progress.read(position.state());
        String startPointer = request.startPointer();
        return switch (request.type()) {
            case INIT ->
                startPointer == null
                        ? advance(memo == null ? new Progress(Mark.NONE, null, List.of()) : Progress.read(memo), true)
                        : advance(Progress.startingAt(notation.parse("startPointer", startPointer)), false);
            case DELTA -> advance(Objects.requireNonNull(progress), false);
            case REPEAT -> repeat(Objects.requireNonNull(progress));
            case FULL, RECONCILE -> full(progress);
        };
    }

    /** @param first whether there is no pointer yet, so that the run must wait until a candidate clears */
    private Planning advance(Progress progress, boolean first) {
        Survey survey = survey(progress.pointer());
        UpperBound upper = survey.upper();
        boolean wanted = delta.guard();
        Optional<String> blindSpot =
                wanted ? dialect.blindSpot(subscription.entity(), survey.relation()) : Optional.empty();
        boolean guarded = wanted && blindSpot.isEmpty();

        Guard.Verdict verdict = guarded && !progress.pointer().reaches(upper.ended())
                ? new Guard(settings, () -> dialect.openTransactions(subscription.entity()))
                        .judge(progress.candidates(), upper.ended())
                : new Guard.Verdict(upper.ended(), guarded ? progress.candidates() : List.of(), null);
        Mark cleared = verdict.cleared();
        if (first && cleared == null) {
            return new Planning.Waiting(
                    "The first pointer waits for open transactions to end: " + verdict.heldBy() + ".",
                    Json.write(new Progress(Mark.NONE, null, verdict.pending())));
        }
        Mark pointer = cleared == null ? progress.pointer() : progress.pointer().max(cleared.min(upper.ended()));
        Progress next =
                new Progress(pointer, first && !request.withData() ? pointer : progress.start(), verdict.pending());
        boolean held = verdict.heldBy() != null || upper.stillOpen() != null;
        Plan plan = planFor(bounds(progress.pointer(), pointer, upper, first), survey.stamp())
                .leadingTo(next.position(notation))
                .warning(survey.warnings())
                .warning(blindSpot.stream().toList());
        return guarded
                ? plan.guarded(held ? Plan.Guard.HELD : Plan.Guard.CLEAR, verdict.heldBy(), upper.stillOpen())
                : plan.guarded(Plan.Guard.OFF, null, null);
    }

    /** NEW_STATUS reads on to the upper bound, since a row may come again. ADDITIVE stops at the new pointer. */
    private Bounds bounds(Mark before, Mark after, UpperBound upper, boolean first) {
        if (!request.withData()) {
            return Bounds.NOTHING;
        }
        if (delta.additive()) {
            return Bounds.between(before, after);
        }
        return first ? Bounds.EVERYTHING : Bounds.between(before, upper.mark());
    }

    private Plan repeat(Progress progress) {
        Position repeatPosition = request.repeatPosition();
        Mark from = repeatPosition == null
                ? progress.start()
                : Progress.read(repeatPosition.state()).pointer();
        Bounds bounds = Bounds.between(from == null ? Mark.NONE : from, progress.pointer());
        try (Snapshot snapshot = snapshot()) {
            return planFor(
                    from == null && !delta.additive() ? bounds.includingEmpty() : bounds,
                    Stamps.of(delta, snapshot.relation()));
        }
    }

    private Plan full(@Nullable Progress progress) {
        if (!delta.additive()) {
            return Plan.of(null, Json.write(Bounds.EVERYTHING));
        }
        Mark to = progress == null ? survey(Mark.NONE).upper().ended() : progress.pointer();
        return Plan.of(null, Json.write(Bounds.between(Mark.NONE, to)))
                .selecting(null, notation.print(to))
                .resumableIf(isKeyed());
    }

    private Plan planFor(Bounds bounds, Stamp stamp) {
        Mark to = bounds.to();
        Plan plan = Plan.of(null, Json.write(bounds))
                .resumableIf(isKeyed())
                .emptyIf(request.type() != RunType.INIT && bounds.selectsNothing(delta));
        if (to == null || bounds.selectsNothing(delta)) {
            return plan;
        }
        Mark first = bounds.first(delta, delta.method() == DeltaMethod.CALDAY || stamp.isWhole());
        return plan.selecting(first.ranges().isEmpty() ? null : notation.print(first), notation.print(to));
    }

    private Survey survey(Mark pointer) {
        String typed = request.until();
        Mark until = typed == null ? null : notation.parse("until", typed);
        Relation relation;
        Stamp stamp;
        try (Snapshot snapshot = snapshot()) {
            relation = snapshot.relation();
            stamp = Stamps.of(delta, relation);
            if (delta.method() == DeltaMethod.NUMERIC) {
                // Filters would keep an index from giving the largest value at once, but a function may need them.
                List<Filter> filters = relation.kind() == Relation.Kind.FUNCTION ? subscription.filters() : List.of();
                LargestValues.Found largest =
                        new LargestValues(dialect, snapshot, delta.rangeBy()).behind(pointer, stamp, filters);
                Mark upper = UpperBound.lessSafety(delta, largest.mark(), until);
                return new Survey(
                        relation,
                        stamp,
                        UpperBound.at(upper.max(until == null ? pointer : pointer.min(until))),
                        largest.fallsShort() ? List.of(AHEAD_OF_VALUES) : List.of());
            }
        }
        TimeScale scale = (TimeScale) notation.scale();
        BigDecimal now = scale.at(subscription.source().clock());
        return new Survey(
                relation,
                stamp,
                UpperBound.ofClock(now, delta, scale, stamp, until),
                Mark.at(now).reaches(pointer) ? List.of() : List.of(AHEAD_OF_CLOCK));
    }

    private Snapshot snapshot() {
        return subscription.source().snapshot(subscription.entity().origin(), new Cancellation());
    }

    private boolean isKeyed() {
        return !subscription.entity().key().isEmpty();
    }
}
