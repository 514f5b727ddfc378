package dev.tidemark.capture.pointer.plan;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.pointer.column.PointerColumn;
import dev.tidemark.capture.pointer.column.PointerColumns;
import dev.tidemark.capture.pointer.dialect.PointerDialect;
import dev.tidemark.capture.pointer.guard.CommitGuard;
import dev.tidemark.capture.pointer.guard.GuardSettings;
import dev.tidemark.capture.pointer.watermark.Watermark;
import dev.tidemark.capture.pointer.watermark.WatermarkFormat;
import dev.tidemark.input.Json;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Snapshot;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Fixes the bounds of one run. */
public final class PointerPlanner {
    private final PointerDialect dialect;
    private final GuardSettings settings;
    private final CapturedSubscription subscription;
    private final CaptureRequest request;
    private final Delta.Pointer delta;
    private final WatermarkFormat format;

    public PointerPlanner(
            PointerDialect dialect, GuardSettings settings, CapturedSubscription subscription, CaptureRequest request) {
        this.dialect = dialect;
        this.settings = settings;
        this.subscription = subscription;
        this.request = request;
        this.delta = Delta.Pointer.of(subscription.entity());
        this.format = WatermarkFormat.of(delta);
    }

    public Planning plan(@Nullable String memo) {
        Position position = request.position();
        PointerState state = position == null ? null : PointerState.read(position.state());
        String startPointer = request.startPointer();
        return switch (request.type()) {
            case INIT ->
                startPointer == null
                        ? advance(
                                memo == null
                                        ? new PointerState(Watermark.NONE, null, List.of())
                                        : PointerState.read(memo),
                                true)
                        : advance(PointerState.startingAt(format.parse("startPointer", startPointer)), false);
            case DELTA -> advance(Objects.requireNonNull(state), false);
            case REPEAT -> repeat(Objects.requireNonNull(state));
            case FULL, RECONCILE -> full(state);
        };
    }

    /** @param first whether there is no pointer yet, so that the run must wait until a candidate clears */
    private Planning advance(PointerState state, boolean first) {
        SourceSurvey survey = survey(state);
        UpperBound upper = survey.upper();

        Optional<String> blindSpot =
                delta.guard() ? dialect.blindSpot(subscription.entity(), survey.relation()) : Optional.empty();
        boolean guarded = delta.guard() && blindSpot.isEmpty();

        CommitGuard.Verdict verdict = guarded && !state.pointer().reaches(upper.ended())
                ? new CommitGuard(settings, () -> dialect.openTransactions(subscription.entity()))
                        .judge(state.candidates(), upper.ended())
                : new CommitGuard.Verdict(upper.ended(), guarded ? state.candidates() : List.of(), null);
        Watermark cleared = verdict.cleared();
        if (first && cleared == null) {
            return new Planning.Waiting(
                    "The first pointer waits for open transactions to end: " + verdict.heldBy() + ".",
                    Json.write(new PointerState(Watermark.NONE, null, verdict.pending())));
        }
        Watermark pointer = cleared == null ? state.pointer() : state.pointer().max(cleared.min(upper.ended()));
        PointerState next = new PointerState(
                PointerState.VERSION,
                pointer,
                first && !request.withData() ? pointer : state.start(),
                verdict.pending(),
                survey.identity(),
                survey.columnsDigest());
        boolean held = verdict.heldBy() != null || upper.stillOpen() != null;
        Plan plan = planFor(bounds(state.pointer(), pointer, upper, first), survey.pointerColumn())
                .leadingTo(next.position(format))
                .warning(survey.warnings())
                .warning(delta.reconciles() ? List.of() : blindSpot.stream().toList());
        // Only a run that reads tells the engine of new columns.
        plan = plan.emptyIf(plan.empty() && Objects.equals(next.columns(), state.columns()));
        if (survey.rewritten() && delta.reconciles()) {
            plan = plan.compared();
        }
        return guarded
                ? plan.guarded(held ? Plan.Guard.HELD : Plan.Guard.CLEAR, verdict.heldBy(), upper.stillOpen())
                : plan.guarded(Plan.Guard.OFF, null, null);
    }

    /** NEW_STATUS reads on to the upper bound, since a row may come again. ADDITIVE stops at the new pointer. */
    private PointerRange bounds(Watermark before, Watermark after, UpperBound upper, boolean first) {
        if (!request.withData()) {
            return PointerRange.NOTHING;
        }
        if (delta.additive()) {
            return PointerRange.between(before, after);
        }
        return first ? PointerRange.EVERYTHING : PointerRange.between(before, upper.mark());
    }

    private Plan repeat(PointerState state) {
        Position repeatPosition = request.repeatPosition();
        Watermark from = repeatPosition == null
                ? state.start()
                : PointerState.read(repeatPosition.state()).pointer();
        PointerRange bounds = PointerRange.between(from == null ? Watermark.NONE : from, state.pointer());
        try (Snapshot snapshot = snapshot()) {
            return planFor(
                    from == null && !delta.additive() ? bounds.includingEmpty() : bounds,
                    PointerColumns.of(delta, snapshot.relation()));
        }
    }

    private Plan full(@Nullable PointerState state) {
        if (!delta.additive()) {
            return Plan.of(null, Json.write(PointerRange.EVERYTHING));
        }
        Watermark to = state == null
                ? survey(PointerState.startingAt(Watermark.NONE)).upper().ended()
                : state.pointer();
        return Plan.of(null, Json.write(PointerRange.between(Watermark.NONE, to)))
                .selecting(null, format.print(to))
                .resumableIf(isKeyed());
    }

    private Plan planFor(PointerRange bounds, PointerColumn pointerColumn) {
        Watermark to = bounds.to();
        Plan plan = Plan.of(null, Json.write(bounds))
                .resumableIf(isKeyed())
                .emptyIf(request.type() != RunType.INIT && bounds.selectsNothing(delta));
        if (to == null || bounds.selectsNothing(delta)) {
            return plan;
        }
        Watermark first = bounds.first(delta, delta.method() == DeltaMethod.CALDAY || pointerColumn.isWhole());
        return plan.selecting(first.ranges().isEmpty() ? null : format.print(first), format.print(to));
    }

    private SourceSurvey survey(PointerState state) {
        String until = request.until();
        return SourceSurvey.of(dialect, subscription, state, until == null ? null : format.parse("until", until));
    }

    private Snapshot snapshot() {
        return subscription.source().snapshot(subscription.entity().origin(), new Cancellation());
    }

    private boolean isKeyed() {
        return !subscription.entity().key().isEmpty();
    }
}
