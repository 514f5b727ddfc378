package dev.tidemark.capture.pointer.read;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.TableScan;
import dev.tidemark.capture.pointer.column.PointerColumn;
import dev.tidemark.capture.pointer.column.PointerColumns;
import dev.tidemark.capture.pointer.plan.LargestValues;
import dev.tidemark.capture.pointer.plan.PointerRange;
import dev.tidemark.capture.pointer.watermark.Scale;
import dev.tidemark.capture.pointer.watermark.Span;
import dev.tidemark.capture.pointer.watermark.Span.Edge;
import dev.tidemark.capture.pointer.watermark.TimeScale;
import dev.tidemark.capture.pointer.watermark.Watermark;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the rows of one run from one snapshot. */
public final class PointerReader {
    /** Digits that sort before this year are checked, since day-first spellings do. */
    private static final Instant IMPLAUSIBLY_OLD = Instant.parse("1900-01-01T00:00:00Z");

    private final Snapshot snapshot;
    private final CapturedSubscription subscription;
    private final CaptureRequest request;
    private final Delta.Pointer delta;
    private final Relation relation;
    private final PointerColumn pointerColumn;

    public PointerReader(Snapshot snapshot, CapturedSubscription subscription, CaptureRequest request) {
        this.snapshot = snapshot;
        this.subscription = subscription;
        this.request = request;
        this.delta = Delta.Pointer.of(subscription.entity());
        this.relation = snapshot.relation();
        this.pointerColumn = PointerColumns.of(delta, relation);
    }

    /** Gives the run's warnings. */
    public List<String> read(PointerRange bounds, RunWriter writer) {
        List<String> names = subscription.columnsOf(snapshot);
        List<Column> delivered = names.stream().map(relation::column).toList();
        if (bounds.selectsNothing(delta)) {
            writer.begin(delivered, null);
        } else {
            List<Filter> filters = LargestValues.and(runFilters(), bounds.filters(delta, pointerColumn));
            if (bounds.to() != null) {
                checkValuesOutOfReach();
            }
            writer.begin(delivered, snapshot.estimateRows(filters));
            copy(names, filters, List.of(), writer, null);
        }
        return delta.additive() && request.withData() && hasRowsWithoutValue()
                ? List.of("Rows with no value in '" + delta.field() + "' were skipped: ADDITIVE cannot place them.")
                : List.of();
    }

    /** Writes every row, but gives those beyond the upper bound to {@code waiting}. Rows without a value do not wait. */
    public void scan(@Nullable Watermark upper, RunWriter writer, Consumer<Row> waiting) {
        List<String> names = subscription.columnsOf(snapshot);
        writer.begin(names.stream().map(relation::column).toList(), null);
        List<Filter> due = upper == null
                ? List.of()
                : PointerRange.between(Watermark.NONE, upper).includingEmpty().filters(delta, pointerColumn);
        copy(names, runFilters(), due, writer, due.isEmpty() ? null : waiting);
    }

    /** @param due what the rows match that do not go to {@code waiting} */
    private void copy(
            List<String> delivered,
            List<Filter> filters,
            List<Filter> due,
            RunWriter writer,
            @Nullable Consumer<Row> waiting) {
        List<String> names = Stream.concat(delivered.stream(), Column.names(pointerColumn.columns()).stream())
                .distinct()
                .toList();
        List<String> key = subscription.entity().key();
        List<Filter> flags = Stream.of(delta.deletion(), due)
                .filter(conditions -> !conditions.isEmpty())
                .map(Filter::all)
                .toList();
        Selection selection = Selection.of(names, filters).flagging(flags).inKeyOrder(key, List.of());
        writer.scan(new TableScan(snapshot, selection, (rows, sink) -> {
            PointerRows out = new PointerRows(sink, delta, pointerColumn, names, waiting);
            if (!delta.deletion().isEmpty() && !isTable()) {
                new NewestOfKey(out, names, key, flags.size()).copy(rows);
                return;
            }
            while (rows.next()) {
                out.write(rows);
            }
        }));
    }

    /** A tombstone has a key and a pointer value, but no true value for a filter on another column to judge. */
    private List<Filter> runFilters() {
        List<Filter> filters = request.filtersWith(subscription);
        if (delta.deletion().isEmpty()
                || isTable()
                || request.type() == RunType.FULL
                || (request.type() == RunType.INIT && request.startPointer() == null)) {
            return filters;
        }
        return filters.stream()
                .map(filter -> filter.fields().allMatch(subscription.entity().key()::contains)
                        ? filter
                        : Filter.any(List.of(filter, Filter.all(delta.deletion()))))
                .toList();
    }

    /** Text that is no date sorts far from today, where no range would ever select it: its row would be lost. */
    private void checkValuesOutOfReach() {
        if (pointerColumn.inDigits() && Scale.of(delta) instanceof TimeScale scale) {
            check(new Span<>(Edge.excluding(scale.at(subscription.source().clock())), null));
            check(new Span<>(null, Edge.excluding(scale.at(IMPLAUSIBLY_OLD))));
        }
    }

    private void check(Span<BigDecimal> span) {
        List<String> names = Column.names(pointerColumn.columns());
        try (RowCursor rows =
                snapshot.read(Selection.of(names, LargestValues.and(runFilters(), pointerColumn.within(span))))) {
            while (rows.next()) {
                pointerColumn.read(column -> rows.text(names.indexOf(column)));
            }
        }
    }

    private boolean hasRowsWithoutValue() {
        Column field = pointerColumn.columns().get(0);
        if (!field.nullable() && !pointerColumn.inDigits()) {
            return false;
        }
        List<Filter> filters = LargestValues.and(runFilters(), List.of(pointerColumn.empty()));
        try (RowCursor rows =
                snapshot.read(Selection.of(List.of(field.name()), filters).first(1))) {
            return rows.next();
        }
    }

    /** Whether each key has one row, which at most is flagged as deleted. */
    private boolean isTable() {
        List<String> primaryKey = relation.primaryKey();
        return !primaryKey.isEmpty() && subscription.entity().key().containsAll(primaryKey);
    }
}
