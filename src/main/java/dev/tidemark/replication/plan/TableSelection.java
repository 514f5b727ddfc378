package dev.tidemark.replication.plan;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Mask;
import dev.tidemark.sink.Naming;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.source.Dependencies;
import dev.tidemark.source.ListedTable;
import dev.tidemark.source.Relation;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a definition says about each table. It never asks the source. */
public final class TableSelection {
    public static final int MOST_TABLES = 50_000;

    private final ReplicationDefinition definition;
    private final NamePatterns included;
    private final NamePatterns excluded;
    private final NamePatterns overridden;
    private final NamePatterns masked;
    private final String digestOfShared;

    public TableSelection(ReplicationDefinition definition) {
        this.definition = definition;
        included = new NamePatterns(definition.tables());
        excluded = new NamePatterns(definition.exclude());
        overridden = new NamePatterns(definition.overrides().keySet());
        masked = new NamePatterns(definition.mask().keySet());
        digestOfShared = Dependencies.digest(Arrays.asList(
                definition.method(),
                definition.mask(),
                definition.newColumns(),
                definition.target(),
                definition.retention(),
                definition.onGap(),
                definition.deletesOnReplace()));
    }

    public ReplicationDefinition definition() {
        return definition;
    }

    public boolean covers(String table) {
        QualifiedName name = QualifiedName.parse(table);
        return (definition.tables().isEmpty() || included.matches(name)) && !excluded.matches(name);
    }

    public boolean excludes(String table) {
        return excluded.matches(QualifiedName.parse(table));
    }

    /** Whether the definition keeps back any table, row or value. */
    public boolean keepsAnythingBack() {
        return !definition.exclude().isEmpty()
                || !definition.mask().isEmpty()
                || !definition.overrides().isEmpty()
                || definition.newTables() == ReplicationDefinition.Newcomers.HOLD
                || definition.newColumns() == ReplicationDefinition.Newcomers.HOLD;
    }

    /** Whether the table is asked for by its name, and not only by a pattern. */
    public boolean names(String table) {
        return included.matching(QualifiedName.parse(table)).stream().anyMatch(NamePattern::isExact);
    }

    /**
     * A view, or a table that the role may not read, counts only if it is named or is a member already.
     *
     * @param members the tables that the replication has, dropped ones included
     */
    public List<ListedTable> select(List<ListedTable> listed, Set<String> members) {
        List<ListedTable> matching = listed.stream()
                .filter(table -> covers(table.name())
                        && (members.contains(table.name()) || isReadableTable(table) || names(table.name())))
                .toList();
        Predicate<ListedTable> mayBeCopy = table -> table.mirror() && !members.contains(table.name());
        if (definition.target() == null || matching.stream().noneMatch(mayBeCopy)) {
            return matching;
        }
        // A target in the source's own database must not be copied again.
        Set<String> copies = Stream.concat(
                        members.stream(),
                        matching.stream().filter(mayBeCopy.negate()).map(ListedTable::name))
                .map(table -> targetName(table).folded())
                .collect(Collectors.toSet());
        return matching.stream()
                .filter(table -> !mayBeCopy.test(table)
                        || !copies.contains(QualifiedName.parse(table.name()).folded()))
                .toList();
    }

    /** Refuses what is probably a slip, and what a target could not hold. */
    public void check(List<ListedTable> listed, List<ListedTable> selected, Set<String> members) {
        List<QualifiedName> known = Stream.concat(
                        members.stream(), listed.stream().map(ListedTable::name))
                .distinct()
                .map(QualifiedName::parse)
                .toList();
        refuseUnmatched("tables", included.unmatched(known.stream()).stream().filter(NamePattern::isExact), "table");
        refuseUnmatched("exclude", excluded.unmatched(known.stream()).stream().filter(NamePattern::isExact), "table");
        if (selected.isEmpty()) {
            throw invalid("No table of '" + definition.connection()
                    + "' matches, among those that its role may read. GET /api/v1/connections/"
                    + definition.connection() + "/tables lists them.");
        }
        if (selected.size() > MOST_TABLES) {
            throw tooMany();
        }
        checkOverrides(Stream.concat(members.stream(), selected.stream().map(ListedTable::name))
                .distinct()
                .map(QualifiedName::parse)
                .toList());
        refuseUnmatched(
                "mask",
                masked
                        .unmatched(selected.stream()
                                .flatMap(
                                        table -> table.columns().stream().map(QualifiedName.parse(table.name())::with)))
                        .stream(),
                "column of the chosen tables");
        ReplicationDefinition.ReplicationTarget target = definition.target();
        if (target != null) {
            checkTargetNames(selected, target.names());
        }
    }

    public static Problem tooMany() {
        return invalid("A replication takes up to " + MOST_TABLES
                + " tables. Divide them among several, with tables or exclude.");
    }

    public boolean hasOwnRules(ListedTable table) {
        return overridden.matches(QualifiedName.parse(table.name()))
                || !masksByPattern(table.name(), table.columns()).isEmpty();
    }

    /** Changes with all that a table's plan is made from. */
    public String digest(ListedTable table) {
        return Dependencies.digest(List.of(table.version(), override(table.name()), digestOfShared));
    }

    ReplicationDefinition.TableOverride override(String table) {
        return overridden.matching(QualifiedName.parse(table)).stream()
                .findFirst()
                .map(pattern -> definition.overrides().get(pattern.typed()))
                .orElse(ReplicationDefinition.TableOverride.NONE);
    }

    Map<String, Mask> masksByPattern(String table, List<String> columns) {
        QualifiedName name = QualifiedName.parse(table);
        Map<String, Mask> masks = new TreeMap<>();
        for (String column : columns) {
            masked.matching(name.with(column))
                    .forEach(pattern -> masks.merge(column, definition.mask().get(pattern.typed()), Mask::stricter));
        }
        return masks;
    }

    boolean mayMaskLater(String table) {
        return override(table).mask() != null
                || masked.all().stream().anyMatch(pattern -> pattern.reaches(QualifiedName.parse(table)));
    }

    @Nullable
    TargetDefinition target(String table) {
        return definition.target() == null
                ? null
                : definition.target().of(targetName(table), override(table).partitionBy());
    }

    private QualifiedName targetName(String table) {
        ReplicationDefinition.ReplicationTarget target = Objects.requireNonNull(definition.target());
        QualifiedName source = QualifiedName.parse(table);
        String typed = override(table).targetTable();
        QualifiedName name = typed == null
                ? new QualifiedName(List.of(target.names().apply(source.last())))
                : QualifiedName.parse(typed);
        return name.schema()
                .or(() -> Optional.ofNullable(target.schema()).map(QualifiedName::unquoted))
                .or(() -> source.schema().map(target.names()::apply))
                .map(schema -> new QualifiedName(List.of(schema, name.last())))
                .orElse(name);
    }

    private void checkOverrides(List<QualifiedName> tables) {
        refuseUnmatched("overrides", overridden.unmatched(tables.stream()).stream(), "chosen table");
        boolean inLake = definition.target() != null && definition.target().kind() == TargetDefinition.Kind.ICEBERG;
        if (!inLake && definition.overrides().values().stream().anyMatch(each -> each.partitionBy() != null)) {
            throw invalid("partitionBy under overrides needs a target of the kind ICEBERG.");
        }
        Map<NamePattern, QualifiedName> taken = new HashMap<>();
        for (QualifiedName table : tables) {
            List<NamePattern> keys = overridden.matching(table);
            if (keys.size() > 1) {
                throw invalid("The table " + table + " has the overrides '"
                        + keys.get(0).typed() + "' and '" + keys.get(1).typed() + "'. Join them.");
            }
            QualifiedName other = keys.isEmpty() ? null : taken.put(keys.get(0), table);
            if (other != null) {
                throw invalid("The override '" + keys.get(0).typed() + "' could be for " + other + " or " + table
                        + ". Name one table, with its schema.");
            }
        }
    }

    private void checkTargetNames(List<ListedTable> selected, Naming naming) {
        Map<String, String> taken = new HashMap<>();
        for (ListedTable table : selected) {
            QualifiedName name = targetName(table.name());
            String other = taken.put(name.folded(), table.name());
            if (other != null) {
                throw invalid("The tables " + other + " and " + table.name() + " would both be " + name
                        + " in the target. Give one a targetTable under overrides, or exclude it.");
            }
            if (override(table.name()).columns() == null) {
                naming.requireDistinct(table.name(), table.columns());
            }
        }
    }

    private static boolean isReadableTable(ListedTable table) {
        return (table.kind() == Relation.Kind.TABLE || table.kind() == Relation.Kind.PARTITIONED_TABLE)
                && !table.columns().isEmpty();
    }

    private static void refuseUnmatched(String field, Stream<NamePattern> unmatched, String what) {
        unmatched.findFirst().ifPresent(pattern -> {
            throw invalid("'" + pattern.typed() + "' in " + field + " matches no " + what + ". Check its spelling.");
        });
    }

    private static Problem invalid(String detail) {
        return ProblemCode.INVALID_DEFINITION.because(detail);
    }
}
