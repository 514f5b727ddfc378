package dev.tidemark.replication.plan;

import dev.tidemark.rows.Mask;
import dev.tidemark.source.Filter;
import dev.tidemark.source.ListedTable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Finds new tables that may hold what the definition keeps back under another name. Rules go by names, so a table that is
 * renamed, copied or detached from its parent would escape them.
 */
public final class RuleEscapes {
    /**
     * A table that the replication has or had.
     *
     * @param columns those that it was last set up with
     * @param masks those that it has beyond what the definition says of its columns' present names
     * @param vanished whether the source had it at the last look, and has it no more
     */
    public record Predecessor(
            String table, List<String> columns, List<String> heldColumns, Map<String, Mask> masks, boolean vanished) {}

    /** @param hidden by column, its mask; a column that is left out counts as masked with NULL */
    private record Guarded(Predecessor predecessor, Map<String, Mask> hidden, List<Filter> filters) {}

    private final TableSelection selection;
    private final List<Guarded> guarded;
    private final Optional<NamePattern> lostExclusion;

    public RuleEscapes(TableSelection selection, List<Predecessor> predecessors, List<ListedTable> listed) {
        this.selection = selection;
        guarded = predecessors.stream()
                .map(this::guarded)
                .filter(table -> !table.hidden().isEmpty() || !table.filters().isEmpty())
                .toList();
        lostExclusion = new NamePatterns(selection.definition().exclude())
                .unmatched(listed.stream().map(table -> QualifiedName.parse(table.name()))).stream()
                        .filter(NamePattern::isExact)
                        .findFirst();
    }

    /** Whether the definition may keep back rows or values of the table. */
    public static boolean hasRules(TableSelection selection, String table) {
        return selection.mayMaskLater(table)
                || !selection.override(table).equals(ReplicationDefinition.TableOverride.NONE)
                || selection.definition().newColumns() == ReplicationDefinition.Newcomers.HOLD;
    }

    /** Why the table must not join by itself. */
    public Optional<String> suspicion(ListedTable newcomer) {
        return escape(newcomer)
                .or(() -> lostExclusion.map(pattern -> "It may be the excluded table '" + pattern.typed()
                        + "', which the source no longer has under that name."));
    }

    /** Tells of a predecessor whose rules the table lacks. */
    public Optional<String> escape(ListedTable newcomer) {
        Map<String, Mask> hidden = hidden(newcomer.name(), newcomer.columns());
        return guarded.stream()
                .filter(table -> escapes(newcomer, hidden, table))
                .findFirst()
                .map(table -> "It may hold rows of " + table.predecessor().table()
                        + ", whose masks, columns or filters do not apply to it.");
    }

    private boolean escapes(ListedTable newcomer, Map<String, Mask> hidden, Guarded table) {
        Predecessor old = table.predecessor();
        long shared =
                old.columns().stream().filter(newcomer.columns()::contains).count();
        if (!old.vanished() && shared * 2 <= old.columns().size()) {
            return false;
        }
        // The columns of a table that has vanished may have been renamed with it.
        return !filters(newcomer.name()).containsAll(table.filters())
                || table.hidden().entrySet().stream()
                        .filter(column -> old.vanished() || newcomer.columns().contains(column.getKey()))
                        .anyMatch(column -> {
                            Mask own = hidden.get(column.getKey());
                            return own == null || own.stricter(column.getValue()) != own;
                        });
    }

    private Guarded guarded(Predecessor table) {
        Map<String, Mask> hidden = hidden(table.table(), table.columns());
        table.masks().forEach(hidden::putIfAbsent);
        table.heldColumns().forEach(column -> hidden.put(column, Mask.NULL));
        return new Guarded(table, hidden, filters(table.table()));
    }

    private Map<String, Mask> hidden(String table, List<String> columns) {
        Map<String, Mask> hidden = TablePlanner.masks(selection, table, columns);
        List<String> chosen = selection.override(table).columns();
        if (chosen != null && !chosen.isEmpty()) {
            columns.stream()
                    .filter(column -> chosen.stream().noneMatch(column::equalsIgnoreCase))
                    .forEach(column -> hidden.put(column, Mask.NULL));
        }
        return hidden;
    }

    private List<Filter> filters(String table) {
        return Objects.requireNonNullElse(selection.override(table).filters(), List.of());
    }
}
