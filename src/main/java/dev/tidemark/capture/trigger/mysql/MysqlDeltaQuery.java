package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.basetable.KeyPath;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.mysql.MysqlSnapshot;
import dev.tidemark.source.mysql.MysqlSql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * The changed keys, each once and in order, joined to the entity as it is now: present is an upsert, absent a delete.
 * Keys are the same only if their bytes are, so 'a' changed to 'A' is a delete and an upsert. Keys that the collation
 * calls equal come in the turn of their last change, which is the same for a resumed run, and puts the delete first for
 * a reader that cannot tell them apart.
 */
final class MysqlDeltaQuery {
    private static final String TURN = "turn";

    /** A key that only a looked-up table has changed comes last. */
    private static final String LAST_CHANGE = "COALESCE(MAX(c.own_change), 18446744073709551615)";

    private final MysqlSnapshot snapshot;
    private final CapturedSubscription subscription;
    private final List<String> key;
    private final Alias entity;
    private final Alias changed;
    private final Map<String, Changes> changes = new HashMap<>();

    /** @param rows a FROM item with the log's rows of this run */
    record Changes(MysqlChangeLog log, String rows) {}

    MysqlDeltaQuery(MysqlSnapshot snapshot, CapturedSubscription subscription, List<Changes> all) {
        this.snapshot = snapshot;
        this.subscription = subscription;
        this.key = subscription.entity().key();
        this.entity = snapshot.alias("t");
        List<Column> renamed = new ArrayList<>();
        for (Column part : entity.columns(key)) {
            renamed.add(new Column(
                    "k" + renamed.size(), part.type(), false, part.sourceType(), part.precision(), part.scale(), true));
        }
        if (key.stream().anyMatch(this::isText)) {
            renamed.add(new Column(TURN, ColumnType.DECIMAL, false, "bigint unsigned", null, null, false));
        }
        this.changed = entity.derived("c", renamed);
        all.forEach(one -> changes.put(one.log().table().origin().name(), one));
    }

    void read(RunWriter writer) {
        List<String> delivered = subscription.columnsOf(snapshot);
        List<Column> columns = new ArrayList<>(entity.columns(delivered));
        writer.begin(List.copyOf(columns), null);
        List<String> values = new ArrayList<>(delivered.stream()
                .map(name -> key.contains(name) ? changedKey(name) : entity.ref(name))
                .toList());
        values.add("IF(" + entity.ref(key.get(0)) + " <=> NULL, NULL, TRUE)");
        columns.add(Column.of("present", ColumnType.BOOLEAN, "boolean"));
        values.add("c.changed_at");
        columns.add(Column.of("changed_at", ColumnType.TIMESTAMP_TZ, "timestamp(6)"));
        int present = delivered.size();
        try (RowCursor rows = snapshot.stream(values, from(writer.checkpoint()), columns)) {
            while (rows.next()) {
                writer.write(rows.isNull(present) ? Change.DELETE : Change.UPSERT, rows, present + 1);
            }
        }
    }

    private String from(List<String> checkpoint) {
        List<String> names = Column.names(changed.relation().columns());
        String groups =
                eachKey(name -> changedKey(name) + (isText(name) ? ", " + MysqlSql.bytes(changedKey(name)) : ""), ", ");
        List<Filter> deletion = subscription.entity().delta().deletion();
        return "FROM (SELECT " + eachKey(this::changedKey, ", ") + ", MAX(c.changed_at) AS changed_at, " + LAST_CHANGE
                + " AS " + TURN + " FROM " + found() + " GROUP BY " + groups + ") c"
                + " LEFT JOIN " + snapshot.from() + " t ON " + eachKey(this::sameKey, " AND ")
                + " AND " + entity.matches(subscription.filters())
                + (deletion.isEmpty() ? "" : " AND " + entity.matches(deletion) + " IS NOT TRUE")
                + " WHERE " + validKey() + " AND " + changed.after(names, withTurn(checkpoint))
                + " ORDER BY " + String.join(", ", changed.order(names));
    }

    private String found() {
        return WatchedTables.of(subscription.entity()).paths().stream()
                .map(this::keysAlong)
                .collect(Collectors.joining(" UNION ALL ", "(", ") c"));
    }

    private List<String> withTurn(List<String> checkpoint) {
        if (checkpoint.isEmpty() || key.stream().noneMatch(this::isText)) {
            return checkpoint;
        }
        String same = eachKey(
                name -> {
                    String value = checkpoint.get(key.indexOf(name));
                    return isText(name)
                            ? MysqlSql.bytes(changedKey(name)) + " = " + MysqlSql.bytes(MysqlSql.text(value))
                            : changed.matches(List.of(Filter.of("k" + key.indexOf(name), Filter.Op.EQ, value)));
                },
                " AND ");
        List<String> values = new ArrayList<>(checkpoint);
        values.addAll(snapshot.call(connection ->
                MysqlSql.strings(connection, "SELECT " + LAST_CHANGE + " FROM " + found() + " WHERE " + same)));
        return values;
    }

    /** A change in a looked-up table finds its keys in the tables that refer to it. In the view, a delete has hidden them. */
    private String keysAlong(KeyPath path) {
        Changes first = changesOf(path.changedTable());
        StringBuilder from = new StringBuilder(first.rows() + " l");
        UnaryOperator<String> previous = column -> "l." + first.log().logged(column);
        for (int step = 1; step < path.steps().size(); step++) {
            String alias = "v" + step;
            UnaryOperator<String> via = column -> alias + "." + MysqlSql.identifier(column);
            UnaryOperator<String> looked = previous;
            from.append(" JOIN "
                            + changesOf(path.steps().get(step).table())
                                    .log()
                                    .table()
                                    .sql() + " " + alias + " ON ")
                    .append(path.join(step - 1).entrySet().stream()
                            .map(pair -> via.apply(pair.getKey()) + " = " + looked.apply(pair.getValue()))
                            .collect(Collectors.joining(" AND ")));
            previous = via;
        }
        UnaryOperator<String> keyed = previous;
        return "SELECT l.changed_at, " + (path.isLookup() ? "NULL" : "l.id") + " AS own_change, "
                + eachKey(name -> keyed.apply(path.keyColumn(name)) + " AS k" + key.indexOf(name), ", ") + " FROM "
                + from;
    }

    private String sameKey(String name) {
        String same = entity.ref(name) + " = " + changedKey(name);
        return isText(name)
                ? same + " AND " + MysqlSql.bytes(entity.ref(name)) + " = " + MysqlSql.bytes(changedKey(name))
                : same;
    }

    /** A logged NULL must fail the run if the entity has such a row. Else it was repaired, or refers to nothing. */
    private String validKey() {
        return "(" + eachKey(name -> changedKey(name) + " IS NOT NULL", " AND ") + " OR EXISTS (SELECT 1 FROM "
                + snapshot.from() + " t WHERE " + entity.matches(subscription.filters()) + " AND ("
                + eachKey(name -> entity.column(name).nullable() ? entity.ref(name) + " <=> NULL" : "FALSE", " OR ")
                + ")))";
    }

    private String changedKey(String name) {
        return changed.ref("k" + key.indexOf(name));
    }

    private boolean isText(String name) {
        return entity.column(name).type() == ColumnType.TEXT;
    }

    private Changes changesOf(String table) {
        return Objects.requireNonNull(changes.get(table));
    }

    private String eachKey(UnaryOperator<String> spelling, String separator) {
        return key.stream().map(spelling).collect(Collectors.joining(separator));
    }
}
