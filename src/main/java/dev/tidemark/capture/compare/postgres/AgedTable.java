package dev.tidemark.capture.compare.postgres;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSql;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A subscription's table in an open snapshot, whose rows tell by their xmin when they were written. */
public final class AgedTable {
    /** In a range or an array, PostgreSQL reads these words as times that move. */
    private static final Pattern MOVING_TIME = Pattern.compile("(?i)\\b(now|today|tomorrow|yesterday)\\b");

    private static final String NUMBERED_KEYS = """
            SELECT %1$s FROM (SELECT %1$s, row_number() OVER (ORDER BY %1$s ROWS CURRENT ROW) AS tidemark_number %2$s) t
            WHERE tidemark_number %% %3$d = 0 ORDER BY tidemark_number""";

    /** Stepping through the index is faster than numbering, but a filter or partitions could make each step a scan. */
    private static final String STEPPED_KEYS = """
            WITH RECURSIVE tidemark_step AS (
                (SELECT %1$s FROM %2$s t ORDER BY %1$s OFFSET %3$d LIMIT 1)
                UNION ALL
                SELECT later.* FROM tidemark_step s, LATERAL (
                    SELECT %1$s FROM %2$s t WHERE (%1$s) > (%4$s) ORDER BY %1$s OFFSET %3$d LIMIT 1) later)
            TABLE tidemark_step""";

    private final PostgresSnapshot snapshot;
    private final TableEra now;
    private final Alias t;
    private final List<String> key;
    private final List<Filter> filters;
    private final List<Filter> deletion;

    private AgedTable(PostgresSnapshot snapshot, TableEra now, CapturedSubscription subscription) {
        this.snapshot = snapshot;
        this.now = now;
        t = snapshot.alias("t");
        key = subscription.entity().key();
        filters = subscription.filters();
        deletion = subscription.entity().delta().deletion();
    }

    /** Empty unless this is a PostgreSQL table, read by its primary key, whose rows change only by being written. */
    public static Optional<AgedTable> of(Snapshot any, CapturedSubscription subscription) {
        List<String> key = subscription.entity().key();
        if (!(any instanceof PostgresSnapshot snapshot)
                || key.isEmpty()
                || !key.equals(snapshot.relation().primaryKey())
                || !snapshot.alias("t").columns(key).stream().allMatch(AgedTable::canLookUp)) {
            return Optional.empty();
        }
        return snapshot.table()
                .flatMap(table -> snapshot.call(connection -> TableEra.of(connection, table.oid())))
                .map(now -> new AgedTable(snapshot, now, subscription))
                .filter(AgedTable::hasFixedConditions);
    }

    private boolean hasFixedConditions() {
        return Stream.concat(filters.stream(), deletion.stream())
                .filter(filter -> t.columns(filter.fields().toList()).stream()
                        .anyMatch(column -> !column.has(ColumnTrait.CHARACTERS)))
                .noneMatch(filter ->
                        MOVING_TIME.matcher(t.matches(List.of(filter))).find());
    }

    public TableEra now() {
        return now;
    }

    /** Whether a scan's first flag tells that the row counts as deleted. */
    public boolean flagsDeletes() {
        return !deletion.isEmpty();
    }

    public RowCursor writtenSince(TableEra earlier, Selection selection) {
        return snapshot.read(selection, earlier.writtenSince());
    }

    /** The other rows, as far as they have these keys or ones that the source takes for equal. */
    public RowCursor unwrittenSince(TableEra earlier, Selection selection, List<List<String>> keys) {
        return snapshot.read(selection, "NOT (" + earlier.writtenSince() + ") AND " + among(keys));
    }

    /** The rows that the reader should have: they pass the filters, and are not flagged as deleted. */
    public long count() {
        List<Column> count = List.of(Column.of("count", ColumnType.INT64, "bigint"));
        try (RowCursor rows = snapshot.stream(List.of("count(*)"), liveRows(), count)) {
            long counted = 0;
            while (rows.next()) {
                counted = Long.parseLong(Objects.requireNonNull(rows.text(0)));
            }
            return counted;
        }
    }

    /** The keys of the counted rows, in the source's order. */
    public RowCursor keys() {
        return snapshot.read(Selection.of(key, filters).inKeyOrder(key, List.of()), notDeleted());
    }

    public RowCursor keysAmong(List<List<String>> keys) {
        return snapshot.read(Selection.of(key, filters), notDeleted() + " AND " + among(keys));
    }

    /** Of {@link #keys()}, the last of every so many. */
    public RowCursor everyNthKey(long step) {
        boolean plain = snapshot.relation().kind() == Relation.Kind.TABLE && filters.isEmpty() && deletion.isEmpty();
        String select = plain
                ? STEPPED_KEYS.formatted(
                        t.list(key),
                        snapshot.from(filters),
                        step - 1,
                        snapshot.alias("s").list(key))
                : NUMBERED_KEYS.formatted(t.list(key), liveRows(), step);
        return snapshot.copy(select, t.columns(key));
    }

    private String liveRows() {
        return snapshot.fromWhere(filters) + " AND " + notDeleted();
    }

    private String notDeleted() {
        return deletion.isEmpty() ? "true" : t.matches(deletion) + " IS NOT TRUE";
    }

    private String among(List<List<String>> keys) {
        List<Column> columns = t.columns(key);
        return keys.stream()
                .map(values -> IntStream.range(0, columns.size())
                        .mapToObj(part -> constant(columns.get(part), values.get(part)))
                        .collect(Collectors.joining(", ", "(", ")")))
                .collect(Collectors.joining(", ", "(" + t.list(key) + ") IN (VALUES ", ")"));
    }

    /** VALUES would make text of it, whose closing blanks count. */
    private static String constant(Column column, String value) {
        return PostgresSql.literal(column, value) + (column.has(ColumnTrait.BLANK_PADDED) ? "::bpchar" : "");
    }

    /** Whether every key that the ledger may hold makes a valid constant, which finds its row. */
    private static boolean canLookUp(Column column) {
        return !column.array()
                && switch (column.type()) {
                    case FLOAT32, FLOAT64 -> false;
                    case TEXT -> column.has(ColumnTrait.CHARACTERS) || column.has(ColumnTrait.UUID);
                    default -> true;
                };
    }
}
