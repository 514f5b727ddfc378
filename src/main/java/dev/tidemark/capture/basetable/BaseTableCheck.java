package dev.tidemark.capture.basetable;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaSpec.BaseTable;
import dev.tidemark.input.Names;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Relation;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks {@code delta.tables} or derives it, and spells its names exactly. */
public final class BaseTableCheck {

    private static final int MOST_TABLES = 32;
    private static final int MOST_ENTRIES_OF_ONE_TABLE = 8;

    /** @param name in the vendor's unambiguous spelling */
    public record KnownTable(String name, List<String> columns) {}

    private final CapturedEntity entity;
    private final Function<String, KnownTable> catalogue;

    /** @param catalogue finds a table as a user typed it, and refuses one that cannot have triggers */
    public BaseTableCheck(CapturedEntity entity, Function<String, KnownTable> catalogue) {
        this.entity = entity;
        this.catalogue = catalogue;
    }

    /** @param structure is asked only for a view or query that lists no tables */
    public Delta.OnTables resolve(Relation relation, Supplier<ViewStructure> structure) {
        Delta.OnTables delta = Delta.OnTables.of(entity);
        List<BaseTable> typed = Objects.requireNonNullElse(delta.tables(), List.of());
        return switch (relation.kind()) {
            case TABLE, PARTITIONED_TABLE -> {
                if (!typed.isEmpty()) {
                    throw invalid(
                            "delta.tables is for a view or a query; a table's own changes need none. Leave it out.");
                }
                yield delta.withTables(null);
            }
            case VIEW, QUERY ->
                delta.withTables(resolve(typed.isEmpty() ? structure.get().baseTables(entity.key()) : typed));
            default -> {
                String kind = relation.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ');
                throw invalid((delta instanceof Delta.Log ? "No log holds" : "No trigger sees") + " the changes of a "
                        + kind + ". Use COMPARE or a pointer method.");
            }
        };
    }

    private List<BaseTable> resolve(List<BaseTable> typed) {
        if (typed.isEmpty()) {
            throw invalid("The key " + entity.key()
                    + " cannot be traced to the columns of one table. Give delta.tables, such as"
                    + " [{\"table\":\"orders\",\"key\":{\"" + entity.key().get(0) + "\":\"id\"}}].");
        }
        if (typed.size() > MOST_TABLES) {
            throw invalid("delta.tables takes at most " + MOST_TABLES + " tables. Split the entity.");
        }
        List<BaseTable> resolved = typed.stream().map(this::resolve).distinct().toList();
        List<String> names = resolved.stream().map(BaseTable::table).toList();
        if (names.stream().anyMatch(name -> Collections.frequency(names, name) > MOST_ENTRIES_OF_ONE_TABLE)) {
            throw invalid(
                    "delta.tables takes one table at most " + MOST_ENTRIES_OF_ONE_TABLE + " times. Split the entity.");
        }
        new WatchedTables(resolved, false).paths();
        return resolved;
    }

    private BaseTable resolve(@Nullable BaseTable typed) {
        if (typed == null || typed.table() == null) {
            throw invalid("Each entry of delta.tables needs \"table\".");
        }
        KnownTable table = catalogue.apply(typed.table());
        if (typed.key() != null && typed.via() == null && typed.join() == null) {
            Map<String, String> key = pairs(typed.key(), "key column", entity.key(), table);
            if (key.size() < entity.key().size()) {
                throw invalid("In delta.tables, \"key\" of " + table.name() + " must give all of " + entity.key()
                        + ". A table that holds only a part of the key takes \"via\" and \"join\" instead.");
            }
            return new BaseTable(table.name(), key, null, null);
        }
        if (typed.key() == null
                && typed.via() != null
                && typed.join() != null
                && !typed.join().isEmpty()) {
            KnownTable via = catalogue.apply(typed.via());
            return new BaseTable(
                    table.name(),
                    null,
                    via.name(),
                    pairs(typed.join(), "column of " + via.name(), via.columns(), table));
        }
        throw invalid("In delta.tables, " + table.name() + " needs either \"key\", or both \"via\" and \"join\".");
    }

    private static Map<String, String> pairs(
            Map<String, String> typed, String kind, List<String> known, KnownTable table) {
        Map<String, String> exact = new TreeMap<>();
        typed.forEach((left, right) -> {
            String column =
                    Names.resolve("column of " + table.name(), Objects.requireNonNullElse(right, ""), table.columns());
            if (exact.put(Names.resolve(kind, left, known), column) != null) {
                throw invalid("In delta.tables, the entry of " + table.name() + " names '" + left + "' twice.");
            }
        });
        return exact;
    }

    private static Problem invalid(String detail) {
        return ProblemCode.INVALID_DEFINITION.because(detail);
    }
}
