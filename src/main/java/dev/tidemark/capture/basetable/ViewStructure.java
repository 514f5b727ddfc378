package dev.tidemark.capture.basetable;

import dev.tidemark.capture.DeltaSpec.BaseTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What the catalogue tells of a view or query, from which {@code delta.tables} is derived. The tables are taken to be
 * joined along their foreign keys. A key too many does no harm, and the comparison finds one too few.
 *
 * @param tables those that it reads, at any depth
 * @param keyOrigins by the entity's key columns; one that is computed is absent
 * @param foreignKeys those of {@code tables}
 */
public record ViewStructure(List<String> tables, Map<String, ColumnOrigin> keyOrigins, List<ForeignKey> foreignKeys) {

    public record ColumnOrigin(String table, String column) {}

    /** @param columns from the child's to the parent's */
    public record ForeignKey(String child, String parent, Map<String, String> columns) {

        /** From rows of five values: the constraint, the child and its column, the parent and its column. */
        public static List<ForeignKey> of(List<List<String>> rows) {
            Map<List<String>, ForeignKey> keys = new LinkedHashMap<>();
            for (List<String> row : rows) {
                keys.computeIfAbsent(row.subList(0, 2), name -> new ForeignKey(row.get(1), row.get(3), new TreeMap<>()))
                        .columns()
                        .put(row.get(2), row.get(4));
            }
            return List.copyOf(keys.values());
        }

        private Map<String, String> reversed() {
            Map<String, String> reversed = new TreeMap<>();
            columns.forEach((ofChild, ofParent) -> reversed.put(ofParent, ofChild));
            return reversed;
        }
    }

    /** Empty if no table holds the whole key. A table that no foreign key leads to is left to the comparison. */
    List<BaseTable> baseTables(List<String> key) {
        return Stream.concat(
                        keyOrigins.values().stream().map(ColumnOrigin::table).sorted(), tables.stream())
                .flatMap(table -> keyed(table, key).stream())
                .findFirst()
                .map(this::joinedTo)
                .orElse(List.of());
    }

    private Optional<BaseTable> keyed(String table, List<String> key) {
        Map<String, String> columns = new TreeMap<>();
        keyOrigins.forEach(
                (name, origin) -> columnHolding(origin, table).ifPresent(column -> columns.put(name, column)));
        return columns.size() == key.size() ? Optional.of(new BaseTable(table, columns, null, null)) : Optional.empty();
    }

    /** A table that joins others holds their keys in its foreign keys. */
    private Optional<String> columnHolding(ColumnOrigin origin, String table) {
        if (origin.table().equals(table)) {
            return Optional.of(origin.column());
        }
        return foreignKeys.stream()
                .filter(key -> key.child().equals(table) && key.parent().equals(origin.table()))
                .flatMap(key -> Stream.ofNullable(key.reversed().get(origin.column())))
                .findFirst();
    }

    /** Look-ups of parents come first. Only a table that none of them reaches is taken for a child, such as an order's lines. */
    private List<BaseTable> joinedTo(BaseTable keyed) {
        List<BaseTable> entries = new ArrayList<>(List.of(keyed));
        List<ForeignKey> unused = new ArrayList<>(foreignKeys);
        unused.removeIf(key -> !tables.contains(key.parent()));
        while (true) {
            List<String> reached = entries.stream().map(BaseTable::table).toList();
            List<ForeignKey> toParents =
                    unused.stream().filter(key -> reached.contains(key.child())).toList();
            List<ForeignKey> toChildren = toParents.isEmpty()
                    ? unused.stream()
                            .filter(key -> reached.contains(key.parent()))
                            .toList()
                    : List.of();
            if (toParents.isEmpty() && toChildren.isEmpty()) {
                return entries;
            }
            toParents.forEach(key -> entries.add(new BaseTable(key.parent(), null, key.child(), key.columns())));
            toChildren.forEach(key -> entries.add(new BaseTable(key.child(), null, key.parent(), key.reversed())));
            unused.removeAll(toParents);
            unused.removeAll(toChildren);
        }
    }
}
