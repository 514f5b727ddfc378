package dev.tidemark.replication.plan;

import dev.tidemark.source.ListedTable;
import dev.tidemark.source.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which table had which name at one look at the source. Replications store this record as JSON.
 *
 * @param names by the identity of a table or partition, the name whose rules its rows were under
 * @param columns by name, for the tables that have no identity
 */
public record Census(Map<String, String> names, Map<String, List<String>> columns) {
    public static final Census NONE = new Census(Map.of(), Map.of());

    /** @param ruled whether the definition speaks of a name; under any other, a table keeps its former name here */
    public Census next(List<ListedTable> listed, Predicate<String> ruled) {
        Map<String, String> nextNames = new HashMap<>();
        Map<String, List<String>> nextColumns = new HashMap<>();
        for (ListedTable table : listed) {
            boolean own = ruled.test(table.name());
            table.ids().forEach(id -> nextNames.put(id, own ? table.name() : names.getOrDefault(id, table.name())));
            if (table.ids().isEmpty()) {
                nextColumns.put(table.name(), table.columns());
            }
        }
        return new Census(nextNames, nextColumns);
    }

    /**
     * Gives for a table the other names that its rows had, or may have had, at this look.
     *
     * @param listed all that the source has now
     * @param guarded the names that matter
     */
    public Function<ListedTable, List<String>> formerNames(List<ListedTable> listed, Predicate<String> guarded) {
        Set<String> present = listed.stream().map(ListedTable::name).collect(Collectors.toSet());
        List<String> candidates = columns.keySet().stream().filter(guarded).toList();
        List<String> gone =
                candidates.stream().filter(name -> !present.contains(name)).toList();
        List<ListedTable> parents = listed.stream()
                .filter(table -> table.kind() == Relation.Kind.PARTITIONED_TABLE && guarded.test(table.name()))
                .toList();
        return table -> {
            Stream<String> former =
                    table.ids().isEmpty() ? byColumns(table, candidates, gone) : byIdentity(table, parents);
            return former.filter(name -> !name.equals(table.name()) && guarded.test(name))
                    .distinct()
                    .sorted()
                    .toList();
        };
    }

    /** A partition that was made and detached between two looks is known only by its columns. */
    private Stream<String> byIdentity(ListedTable table, List<ListedTable> parents) {
        Stream<String> seen = table.ids().stream().flatMap(id -> Stream.ofNullable(names.get(id)));
        if (names.isEmpty() || names.containsKey(table.ids().get(0))) {
            return seen;
        }
        return Stream.concat(
                seen,
                parents.stream()
                        .filter(parent -> same(parent.columns(), table.columns()))
                        .map(ListedTable::name));
    }

    /** It takes two signs of three: the columns are the other's, they are new under this name, and the other is gone. */
    private Stream<String> byColumns(ListedTable table, List<String> candidates, List<String> gone) {
        boolean changed = !table.columns().equals(columns.get(table.name()));
        return (changed ? candidates : gone).stream().filter(name -> {
            List<String> old = columns.getOrDefault(name, List.of());
            long shared = old.stream().filter(table.columns()::contains).count();
            return same(old, table.columns()) || (changed && shared * 2 > old.size() && gone.contains(name));
        });
    }

    private static boolean same(List<String> some, List<String> others) {
        return some.size() == others.size() && some.containsAll(others);
    }
}
