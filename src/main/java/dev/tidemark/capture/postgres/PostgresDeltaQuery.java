package dev.tidemark.capture.postgres;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.basetable.KeyPath;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.Filter;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The changed keys, each once and in order, joined to the entity as it is now. Behind the delivered columns come a
 * flag that is NULL where the row is absent, and the time of the change.
 *
 * <p>Keys are the same only if their bytes are. Where a type calls 1.0 and 1.00 equal, each spelling is a key of its
 * own. They come in the order of their last change, which is the same for a resumed run, and puts the delete first for
 * a reader that cannot tell them apart.
 */
public final class PostgresDeltaQuery {

    private static final String SELECT = """
            WITH changed AS (
              SELECT {key}, max(changed_at) AS changed_at{tieBreakers}
              FROM ({paths}) found(changed_at, own_change, {key})
              GROUP BY {groups})
            SELECT {values}, CASE WHEN {firstKey} IS DISTINCT FROM NULL THEN true END, c.changed_at
            FROM changed c
            LEFT JOIN {origin} t ON {sameKey} AND {wanted}
            WHERE {validKey} AND {afterCheckpoint}
            ORDER BY {order}""";

    private static final Pattern STRING = Pattern.compile("text|character varying(\\(\\d+\\))?|character\\(\\d+\\)");

    private final CapturedSubscription subscription;
    private final String origin;
    private final Alias entity;
    private final Map<String, ChangedRows> changes;
    private final List<KeyPath> paths;
    private final List<KeyPart> key = new ArrayList<>();

    /** @param inexact whether values with different bytes can be equal */
    private record KeyPart(Column column, int number, boolean inexact) {

        String value() {
            return "k" + number;
        }

        String spelling() {
            return "s" + number;
        }

        Column renamed() {
            return new Column(
                    value(),
                    column.type(),
                    column.array(),
                    column.sourceType(),
                    column.precision(),
                    column.scale(),
                    column.nullable());
        }
    }

    public PostgresDeltaQuery(PostgresSnapshot snapshot, CapturedSubscription subscription, List<ChangedRows> changes) {
        this.subscription = subscription;
        this.origin = snapshot.from(subscription.filters());
        this.entity = snapshot.alias("t");
        this.changes = changes.stream().collect(Collectors.toMap(ChangedRows::table, one -> one));
        this.paths = WatchedTables.of(subscription.entity()).paths();
        for (Column column : entity.columns(subscription.entity().key())) {
            key.add(new KeyPart(column, key.size() + 1, isInexact(column)));
        }
    }

    public List<Column> columns(List<String> delivered) {
        List<Column> columns = new ArrayList<>(entity.columns(delivered));
        columns.add(Column.of("present", ColumnType.BOOLEAN, "boolean"));
        columns.add(Column.of("changed_at", ColumnType.TIMESTAMP_TZ, "timestamp with time zone"));
        return columns;
    }

    public String select(List<String> delivered, List<String> checkpoint) {
        List<KeyPart> inexact = key.stream().filter(KeyPart::inexact).toList();
        String keyList = Statements.join(key, ", ", KeyPart::value);
        Map<String, String> parts = new HashMap<>();
        parts.put("key", keyList);
        parts.put(
                "tieBreakers",
                inexact.isEmpty()
                        ? ""
                        : ", coalesce(max(own_change), 'infinity') AS turn"
                                + Statements.join(
                                        inexact, "", part -> ", " + spelled(part.value()) + " AS " + part.spelling()));
        parts.put("paths", Statements.join(paths, "\nUNION ALL ", this::keysAlong));
        parts.put("groups", keyList + Statements.join(inexact, "", part -> ", " + part.spelling()));
        parts.put("values", Statements.join(delivered, ", ", this::value));
        parts.put("firstKey", entity.ref(key.get(0).column().name()));
        parts.put("origin", origin);
        parts.put("sameKey", Statements.join(key, " AND ", this::sameKey));
        parts.put("wanted", wanted());
        parts.put("validKey", validKey());
        parts.put("afterCheckpoint", after(checkpoint, inexact));
        parts.put(
                "order",
                Statements.join(key, ", ", part -> "c." + part.value())
                        + (inexact.isEmpty() ? "" : ", " + ties(inexact)));
        return Statements.fill(SELECT, parts);
    }

    /** A change in a looked-up table finds its keys in the tables that refer to it. In the view, a delete has hidden them. */
    private String keysAlong(KeyPath path) {
        ChangedRows changed = changesOf(path.changedTable());
        if (!path.isLookup()) {
            return "SELECT l.changed_at, l.changed_at, " + asKey(path, column -> "l." + changed.logged(column))
                    + " FROM (" + changed.select() + ") l";
        }
        String looked = Statements.join(new TreeSet<>(path.join(0).values()), ", ", changed::logged);
        StringBuilder from = new StringBuilder("(SELECT " + looked + ", max(changed_at) AS changed_at FROM ("
                + changed.select() + ") l GROUP BY " + looked + ") l");
        UnaryOperator<String> previous = column -> "l." + changed.logged(column);
        for (int step = 1; step < path.steps().size(); step++) {
            ChangedRows via = changesOf(path.steps().get(step).table());
            String alias = "v" + step;
            UnaryOperator<String> left = column -> via.column(column).operand(alias);
            UnaryOperator<String> right = previous;
            from.append(" JOIN " + via.table() + " " + alias + " ON ")
                    .append(Statements.join(
                            path.join(step - 1).entrySet(),
                            " AND ",
                            pair -> left.apply(pair.getKey()) + " = " + right.apply(pair.getValue())));
            previous = left;
        }
        return "SELECT l.changed_at, NULL::timestamptz, " + asKey(path, previous) + " FROM " + from;
    }

    private String asKey(KeyPath path, UnaryOperator<String> tableColumn) {
        return Statements.join(key, ", ", part -> {
            String name = path.keyColumn(part.column().name());
            String type = part.column().sourceType();
            return tableColumn.apply(name)
                    + (changesOf(path.keyedTable()).column(name).type().equals(type) ? "" : "::" + type);
        });
    }

    private String value(String column) {
        int position = subscription.entity().key().indexOf(column);
        return position < 0 ? entity.ref(column) : "c." + key.get(position).value();
    }

    private String sameKey(KeyPart part) {
        String name = part.column().name();
        return entity.operand(name) + " = c." + part.value()
                + (part.inexact() ? " AND " + spelled(entity.ref(name)) + " = c." + part.spelling() : "");
    }

    private String wanted() {
        List<Filter> deletion = subscription.entity().delta().deletion();
        return entity.matches(subscription.filters())
                + (deletion.isEmpty() ? "" : " AND " + entity.matches(deletion) + " IS NOT TRUE");
    }

    /** A logged NULL must fail the run if the entity has such a row. Else it was repaired, or is a reference to nothing. */
    private String validKey() {
        List<KeyPart> nullable = key.stream()
                .filter(part -> part.column().nullable()
                        || !WatchedTables.of(subscription.entity()).plain())
                .toList();
        if (nullable.isEmpty()) {
            return "TRUE";
        }
        return "(" + Statements.join(nullable, " AND ", part -> "c." + part.value() + " IS DISTINCT FROM NULL")
                + " OR EXISTS (SELECT FROM " + origin + " t WHERE " + entity.matches(subscription.filters()) + " AND ("
                + Statements.join(
                        nullable, " OR ", part -> entity.ref(part.column().name()) + " IS NOT DISTINCT FROM NULL")
                + ")))";
    }

    private String after(List<String> checkpoint, List<KeyPart> inexact) {
        List<Column> renamed = key.stream().map(KeyPart::renamed).toList();
        String behind = entity.derived("c", renamed).after(Column.names(renamed), checkpoint);
        if (checkpoint.isEmpty() || inexact.isEmpty()) {
            return behind;
        }
        Function<KeyPart, String> last = part -> PostgresSql.literal(part.column(), checkpoint.get(part.number() - 1))
                + "::" + part.column().sourceType();
        String equal = Statements.join(key, " AND ", part -> part.value() + " = " + last.apply(part));
        String same = Statements.join(inexact, " AND ", part -> part.spelling() + " = " + spelled(last.apply(part)));
        String turn = "coalesce((SELECT turn FROM changed WHERE " + equal + " AND " + same + "), 'infinity')";
        return "(" + behind + " OR " + equal + " AND (" + ties(inexact) + ") > (" + turn + ", "
                + Statements.join(inexact, ", ", part -> spelled(last.apply(part))) + "))";
    }

    private static String ties(List<KeyPart> inexact) {
        return "c.turn" + Statements.join(inexact, "", part -> ", c." + part.spelling());
    }

    private static String spelled(String value) {
        return "concat(" + value + ") COLLATE \"C\"";
    }

    private boolean isInexact(Column column) {
        return column.array()
                || switch (column.type()) {
                    case BOOLEAN, INT16, INT32, INT64, DATE, TIME, TIMESTAMP, TIMESTAMP_TZ, BINARY -> false;
                    case DECIMAL -> column.scale() == null;
                    case FLOAT32, FLOAT64 -> true;
                    case TEXT ->
                        !column.sourceType().equals("uuid")
                                && !(STRING.matcher(column.sourceType()).matches() && isDeterministic(column));
                };
    }

    private boolean isDeterministic(Column column) {
        return paths.stream()
                .allMatch(path -> changesOf(path.keyedTable())
                        .column(path.keyColumn(column.name()))
                        .deterministic());
    }

    private ChangedRows changesOf(String table) {
        return Objects.requireNonNull(changes.get(table));
    }
}
