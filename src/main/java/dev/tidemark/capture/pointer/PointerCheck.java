package dev.tidemark.capture.pointer;

import dev.tidemark.capture.CaptureSetup;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.pointer.column.FallbackColumns;
import dev.tidemark.capture.pointer.column.PointerColumn;
import dev.tidemark.capture.pointer.column.PointerColumns;
import dev.tidemark.capture.pointer.dialect.PointerDialect;
import dev.tidemark.capture.pointer.watermark.Scale;
import dev.tidemark.capture.pointer.watermark.Span;
import dev.tidemark.capture.pointer.watermark.Span.Edge;
import dev.tidemark.capture.pointer.watermark.TimeScale;
import dev.tidemark.capture.pointer.watermark.Zones;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a pointer's definition against its source, and finds what it can miss and what will be slow. */
final class PointerCheck {
    private static final int SAMPLE = 1000;

    private final PointerDialect dialect;
    private final CapturedEntity entity;
    private final Relation relation;
    private final List<String> warnings = new ArrayList<>();
    private final List<String> blindSpots = new ArrayList<>();

    PointerCheck(PointerDialect dialect, CapturedEntity entity, Relation relation) {
        this.dialect = dialect;
        this.entity = entity;
        this.relation = relation;
    }

    CaptureSetup.Checked check() {

        Delta.Pointer delta = resolve(Delta.Pointer.of(entity));
        PointerColumn pointerColumn = PointerColumns.of(delta, relation);
        CapturedEntity resolved = entity.with(delta);
        boolean sawEmpty = pointerColumn.inDigits() && sample(pointerColumn);
        if (sawEmpty
                || (delta.fallbackField() == null
                        && pointerColumn.columns().get(0).nullable())) {
            blindSpots.add("The pointer column '" + delta.field() + "' is nullable or may be empty, and no delta sees a"
                    + " row while it is NULL or empty. Always fill it"
                    + (delta.additive() ? "." : ", or name a creation date or number in delta.fallbackField."));
        }
        warnOfScans(resolved, pointerColumn);
        if (!delta.additive()) {
            blindSpots.add("A pointer cannot see physical deletes, changed keys, or writes that leave '" + delta.field()
                    + "' behind it. Set delta.reconcile to true.");
        }
        warnOfLateCommits(resolved);
        blindSpots.addAll(dialect.lateValues(resolved, relation));
        return new CaptureSetup.Checked(delta, List.copyOf(warnings), List.copyOf(blindSpots));
    }

    private Delta.Pointer resolve(Delta.Pointer typed) {
        String field = relation.column(typed.field()).name();
        String timeField = exact(typed.timeField());
        String fallbackField = exact(typed.fallbackField());
        String rangeBy = exact(typed.rangeBy());
        List<String> named = Stream.of(field, timeField, fallbackField, rangeBy)
                .filter(Objects::nonNull)
                .toList();
        if (Set.copyOf(named).size() < named.size()) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "delta.field, timeField, fallbackField and rangeBy must be different columns, but are " + named
                            + ".");
        }
        if (rangeBy != null && relation.column(rangeBy).array()) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "The column '" + rangeBy + "' is an array, and cannot be delta.rangeBy.");
        }
        return new Delta.Pointer(
                typed.method(),
                field,
                timeField,
                fallbackField,
                zone(typed),
                rangeBy,
                typed.additive(),
                typed.safetyUpper(),
                typed.safetyLower(),
                typed.guard(),
                typed.deletion(),
                typed.reconciles());
    }

    private @Nullable String exact(@Nullable String typed) {
        return typed == null ? null : relation.column(typed).name();
    }

    /** The server's zone is written into the definition, so that users see it and no run reads in another. */
    private @Nullable String zone(Delta.Pointer delta) {
        String typed = delta.zone();
        if (typed != null) {
            return Zones.find(typed)
                    .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because(
                            "delta.zone '" + typed + "' is no time zone. Write it like Europe/Berlin, UTC or +09:00."))
                    .getId();
        }
        if (!PointerColumns.needZone(delta, relation)) {
            return null;
        }
        PointerDialect.ServerZone server = dialect.zone(entity.source());
        if (server.doubt() != null) {
            warnings.add("'" + exact(delta.field()) + "' is read in the zone " + server.zone() + ". " + server.doubt()
                    + " If its writers use another, rows are late or lost: set delta.zone.");
        }
        return server.zone().getId();
    }

    /** Digits fit any text or number, so only values show a wrong column. Tells whether a row had no value. */
    private boolean sample(PointerColumn pointerColumn) {
        List<String> names = Column.names(pointerColumn.columns());
        boolean empty = false;
        boolean readable = false;
        Problem unreadable = null;
        try (Snapshot snapshot = entity.source().snapshot(entity.origin(), new Cancellation());
                RowCursor rows = snapshot.read(Selection.of(names, List.of()).first(SAMPLE))) {
            while (rows.next()) {
                try {
                    boolean placed = pointerColumn.read(column -> rows.text(names.indexOf(column))) != null;
                    readable |= placed;
                    empty |= !placed;
                } catch (Problem problem) {
                    unreadable = problem;
                }
            }
        }
        if (unreadable != null && !readable) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    unreadable.detail() + " As none of its first values can be read, it may be the wrong column.");
        }
        if (unreadable != null) {
            warnings.add(unreadable.detail());
        }
        return empty;
    }

    private void warnOfScans(CapturedEntity resolved, PointerColumn pointerColumn) {
        if (pointerColumn instanceof FallbackColumns both) {
            warnOfScans(resolved, both.first());
            warnOfScans(resolved, both.fallback());
            return;
        }
        String column = pointerColumn.columns().get(0).name();
        BigDecimal value = Scale.of(Delta.Pointer.of(resolved)) instanceof TimeScale scale
                ? scale.at(entity.source().clock())
                : BigDecimal.ONE;
        List<Filter> range = pointerColumn.within(new Span<>(Edge.including(value), Edge.including(value)));
        if (relation.kind() != Relation.Kind.FUNCTION && !dialect.isIndexed(resolved, relation, column, range)) {
            String rangeBy = Delta.Pointer.of(resolved).rangeBy();
            warnings.add("No index serves the pointer column '" + column + "', so every delta reads the whole source."
                    + " Create an index on (" + (rangeBy == null ? "" : rangeBy + ", ") + column + ").");
        }
    }

    private void warnOfLateCommits(CapturedEntity resolved) {
        Delta.Pointer delta = Delta.Pointer.of(resolved);
        if (delta.guard()) {
            dialect.blindSpot(resolved, relation).ifPresent(blindSpots::add);
        } else {
            blindSpots.add("The guard is off, so a row is lost if it commits later than the safety intervals allow.");
        }
        if (relation.kind() == Relation.Kind.MATERIALIZED_VIEW) {
            blindSpots.add("A materialized view gets its rows when it is refreshed, which may be behind the pointer."
                    + " Set delta.safetyUpper above the time between refreshes, or use COMPARE.");
        }
    }
}
