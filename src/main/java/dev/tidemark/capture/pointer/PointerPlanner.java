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
import dev.tidemark.source.Snapshot;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Fixes the bounds of one run. */
final class PointerPlanner {
    private final PointerDialect dialect;
    private final GuardSettings settings;
    private final CapturedSubscription subscription;
    private final CaptureRequest request;
    private final Delta.Pointer delta;
    private final Notation notation;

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
        Survey survey = survey(progress);
        UpperBound upper = survey.upper();

        Optional<String> blindSpot =
                delta.guard() ? dialect.blindSpot(subscription.entity(), survey.relation()) : Optional.empty();
        boolean guarded = delta.guard() && blindSpot.isEmpty();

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
        Progress next = new Progress(
                Progress.VERSION,
                pointer,
                first && !request.withData() ? pointer : progress.start(),
                verdict.pending(),
                survey.identity(),
                survey.columnsDigest());
        boolean held = verdict.heldBy() != null || upper.stillOpen() != null;
        Plan plan = planFor(bounds(progress.pointer(), pointer, upper, first), survey.stamp())
                .leadingTo(next.position(notation))
                .warning(survey.warnings())
                .warning(delta.reconciles() ? List.of() : blindSpot.stream().toList());
        // Only a run that reads tells the engine of new columns.
        plan = plan.emptyIf(plan.empty() && Objects.equals(next.columns(), progress.columns()));
        if (survey.rewritten() && delta.reconciles()) {
            plan = plan.compared();
        }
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
        Mark to = progress == null
                ? survey(Progress.startingAt(Mark.NONE)).upper().ended()
                : progress.pointer();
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

    private Survey survey(Progress progress) {
        String until = request.until();
        return Survey.of(dialect, subscription, progress, until == null ? null : notation.parse("until", until));
    }

    private Snapshot snapshot() {
        return subscription.source().snapshot(subscription.entity().origin(), new Cancellation());
    }

    private boolean isKeyed() {
        return !subscription.entity().key().isEmpty();
    }
}
