package dev.tidemark.capture.basetable;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaSpec.BaseTable;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The tables whose changes reach an entity.
 *
 * @param plain whether the entity is itself the one table
 */
public record WatchedTables(List<BaseTable> entries, boolean plain) {

    private static final int MOST_PATHS = 100;

    /** For a definition that has passed {@link BaseTableCheck}. */
    public static WatchedTables of(CapturedEntity entity) {
        List<BaseTable> listed = Delta.OnTables.of(entity).tables();
        if (listed == null && entity.origin() instanceof Origin.Table table) {
            Map<String, String> key = entity.key().stream().collect(Collectors.toMap(name -> name, name -> name));
            return new WatchedTables(List.of(new BaseTable(table.name(), key, null, null)), true);
        }
        return new WatchedTables(Objects.requireNonNull(listed), false);
    }

    /** Each once, though a table may be joined twice. */
    public List<String> tables() {
        return entries.stream().map(BaseTable::table).distinct().sorted().toList();
    }

    /** What the table's trigger must log; sorted, so that entities that need the same columns share a log. */
    public List<String> loggedColumns(String table) {
        return entries.stream()
                .filter(entry -> entry.table().equals(table))
                .flatMap(entry -> Objects.requireNonNullElse(entry.key(), entry.join()).values().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** The logged columns, and those by which the table looks others up. */
    public Set<String> neededColumns(String table) {
        Set<String> needed = new TreeSet<>(loggedColumns(table));
        entries.stream()
                .filter(entry -> table.equals(entry.via()))
                .forEach(entry ->
                        needed.addAll(Objects.requireNonNull(entry.join()).keySet()));
        return needed;
    }

    public List<KeyPath> paths() {
        List<KeyPath> paths = new ArrayList<>();
        for (BaseTable entry : entries) {
            int before = paths.size();
            follow(List.of(entry), paths);
            if (paths.size() == before) {
                throw ProblemCode.INVALID_DEFINITION.because("In delta.tables, \"via\" does not lead from "
                        + entry.table() + " to a table that has \"key\". List the table that it names, too.");
            }
        }
        return paths;
    }

    /** A table that is listed twice may be meant either way, so both are followed: a key too many does no harm. */
    private void follow(List<BaseTable> steps, List<KeyPath> paths) {
        String via = steps.get(steps.size() - 1).via();
        if (via == null) {
            paths.add(new KeyPath(steps));
        }
        if (paths.size() > MOST_PATHS) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "delta.tables leads to the key in more than " + MOST_PATHS + " ways. Split the entity.");
        }
        entries.stream()
                .filter(next -> next.table().equals(via) && !steps.contains(next))
                .forEach(next ->
                        follow(Stream.concat(steps.stream(), Stream.of(next)).toList(), paths));
    }
}
