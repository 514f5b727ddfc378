package dev.tidemark.capture.pointer.plan;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.pointer.column.PointerColumn;
import dev.tidemark.capture.pointer.column.PointerColumns;
import dev.tidemark.capture.pointer.dialect.PointerDialect;
import dev.tidemark.capture.pointer.dialect.SourceIdentity;
import dev.tidemark.capture.pointer.watermark.Scale;
import dev.tidemark.capture.pointer.watermark.TimeScale;
import dev.tidemark.capture.pointer.watermark.Watermark;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.DigestUtils;

/**
 * What the source says as a run begins.
 *
 * @param identity to be stored with the next pointer
 * @param rewritten whether a table was rewritten since the last run, so that any row may have changed
 */
record SourceSurvey(
        Relation relation,
        PointerColumn pointerColumn,
        UpperBound upper,
        SourceIdentity identity,
        boolean rewritten,
        List<String> warnings) {

    private static final String AHEAD_OF_VALUES = "The pointer is beyond the source's largest value. Unless the newest"
            + " rows were deleted, new rows are skipped: reinit, or move the pointer back.";
    private static final String AHEAD_OF_CLOCK =
            "The pointer is ahead of the source's clock, so it does not see the rows"
                    + " that are written now. Check that clock, or move the pointer back.";

    /** Reports a gap if the pointer means nothing in the source as it is now. */
    static SourceSurvey of(
            PointerDialect dialect, CapturedSubscription subscription, PointerState state, @Nullable Watermark until) {
        Delta.Pointer delta = Delta.Pointer.of(subscription.entity());
        SourceIdentity before = state.source();
        Relation relation;
        PointerColumn pointerColumn;
        SourceIdentity now;
        try (Snapshot snapshot =
                subscription.source().snapshot(subscription.entity().origin(), new Cancellation())) {
            relation = snapshot.relation();
            // A missing key column is an error even when there is nothing to read.
            subscription.columnsOf(relation);
            pointerColumn = PointerColumns.of(delta, relation);
            now = dialect.identity(snapshot, delta.method() == DeltaMethod.NUMERIC ? delta.field() : null)
                    .following(before);
            // Amounts that were added up stay right in a restored source, as long as its numbers go on.
            if (now.isOtherDatabaseThan(before) && !delta.additive()) {
                throw ProblemCode.NEEDS_REINIT.because(
                        "The source is another database than at the last run, as after a restore.");
            }
            if (delta.method() == DeltaMethod.NUMERIC) {
                // Filters would keep an index from giving the largest value at once, but a function may need them.
                List<Filter> filters = relation.kind() == Relation.Kind.FUNCTION ? subscription.filters() : List.of();
                LargestValues.Found largest = new LargestValues(dialect, snapshot, delta.rangeBy())
                        .behind(state.pointer(), pointerColumn, filters);
                return ofCounter(snapshot, delta, state, largest, until, now);
            }
        }
        TimeScale scale = (TimeScale) Scale.of(delta);
        BigDecimal clock = scale.at(subscription.source().clock());
        return new SourceSurvey(
                relation,
                pointerColumn,
                UpperBound.ofClock(clock, delta, scale, pointerColumn, until),
                now,
                now.isRewrittenSince(before),
                Watermark.at(clock).reaches(state.pointer()) ? List.of() : List.of(AHEAD_OF_CLOCK));
    }

    /** Changes when a column is added, dropped, renamed or retyped. */
    String columnsDigest() {
        List<String> columns = relation.columns().stream()
                .map(column -> column.name() + " " + column.sourceType())
                .toList();
        return DigestUtils.md5DigestAsHex(Json.MAPPER.writeValueAsBytes(columns));
    }

    private static SourceSurvey ofCounter(
            Snapshot snapshot,
            Delta.Pointer delta,
            PointerState state,
            LargestValues.Found largest,
            @Nullable Watermark until,
            SourceIdentity now) {
        Watermark pointer = state.pointer();
        SourceIdentity before = state.source();
        boolean rewritten = now.isRewrittenSince(before);
        boolean emptied = rewritten && largest.fallsShort() && isEmpty(snapshot, delta.field());
        if (now.counterWasReset(before, pointer, largest.fallsShort() && !emptied)) {
            throw ProblemCode.NEEDS_REINIT.because(
                    "The counter behind '" + delta.field()
                            + "' has started again, as after TRUNCATE ... RESTART IDENTITY, a table that was made again, or a restore.");
        }
        Watermark upper = UpperBound.lessSafety(delta, largest.mark(), until);
        return new SourceSurvey(
                snapshot.relation(),
                PointerColumns.of(delta, snapshot.relation()),
                UpperBound.at(upper.max(until == null ? pointer : pointer.min(until))),
                // Only its next rows can tell whether an emptied table counts on or starts again.
                emptied ? before : now,
                rewritten,
                largest.fallsShort() && !delta.reconciles() ? List.of(AHEAD_OF_VALUES) : List.of());
    }

    private static boolean isEmpty(Snapshot snapshot, String column) {
        try (RowCursor rows =
                snapshot.read(Selection.of(List.of(column), List.of()).first(1))) {
            return !rows.next();
        }
    }
}
