package dev.tidemark.replication.work;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.plan.Census;
import dev.tidemark.replication.plan.ReplicationDefinition;
import dev.tidemark.replication.plan.RuleEscapes;
import dev.tidemark.replication.plan.TableSelection;
import dev.tidemark.replication.state.ReplicatedTable;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.replication.state.Replication;
import dev.tidemark.replication.state.ReplicationStore;
import dev.tidemark.replication.state.RunParts;
import dev.tidemark.source.ListedTable;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Source;
import dev.tidemark.source.Sources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Brings a replication's tables in line with its definition and its source. A table that is as it was costs nothing. */
@Component
class TableSync {
    private final Sources sources;
    private final ReplicationStore store;
    private final ReplicatedTables tables;
    private final RunParts parts;
    private final TableSetup setup;

    TableSync(Sources sources, ReplicationStore store, ReplicatedTables tables, RunParts parts, TableSetup setup) {
        this.sources = sources;
        this.store = store;
        this.tables = tables;
        this.parts = parts;
        this.setup = setup;
    }

    /** Gives the tables as they are afterwards. */
    List<ReplicatedTable> sync(ReplicationLease lease) {
        TableSelection selection = new TableSelection(lease.replication().definition());
        Source source = sources.get(selection.definition().connection());
        List<ReplicatedTable> known = tables.of(lease.name());
        Set<String> members = known.stream().map(ReplicatedTable::name).collect(Collectors.toSet());
        List<ListedTable> all = source.listTables();
        Map<String, ListedTable> listed =
                selection.select(all, members).stream().collect(Collectors.toMap(ListedTable::name, table -> table));
        List<ListedTable> fresh = listed.values().stream()
                .filter(table -> !members.contains(table.name()))
                .toList();
        if (!fresh.isEmpty() && listed.size() > TableSelection.MOST_TABLES) {
            throw TableSelection.tooMany();
        }
        Census census = tables.census(lease.name());
        Map<String, String> suspicions = moved(selection, census, known, all);
        if (!fresh.isEmpty()) {
            suspicions(selection, known, all, fresh).forEach(suspicions::putIfAbsent);
        }
        if (!fresh.isEmpty() || !suspicions.isEmpty()) {
            // What was read under that name and not yet delivered may be the other table's.
            known.stream()
                    .filter(table -> suspicions.containsKey(table.name()))
                    .forEach(table -> setup.release(lease, table));
            join(lease, selection, fresh, suspicions);
            known = tables.of(lease.name());
        }
        Census next = census.next(all, name -> selection.covers(name) || selection.excludes(name));
        if (!next.equals(census)) {
            lease.write(() -> tables.counted(lease.name(), next));
        }
        Map<Boolean, List<ReplicatedTable>> byPresence =
                known.stream().collect(Collectors.partitioningBy(table -> listed.containsKey(table.name())));
        // Those that leave go first, since another may take their place in the target.
        List<ReplicatedTable> gone = byPresence.getOrDefault(false, List.of());
        each(lease, source, gone, table -> leave(lease, selection, source, table));
        List<ReplicatedTable> outdated = byPresence.getOrDefault(true, List.of()).stream()
                .filter(table -> isOutdated(selection, table, Objects.requireNonNull(listed.get(table.name()))))
                .toList();
        each(lease, source, outdated, table -> {
            if (table.membership() != ReplicatedTable.Membership.INCLUDED) {
                lease.write(() -> tables.move(table, ReplicatedTable.Membership.INCLUDED));
            }
            setup.setUp(lease, selection, table, Objects.requireNonNull(listed.get(table.name())));
        });
        if (!lease.replication().synced()) {
            lease.write(() -> store.synced(lease.replication()));
        }
        return outdated.isEmpty() && gone.isEmpty() ? known : tables.of(lease.name());
    }

    /** Tables are read by name, so one that took another's name since the last sync may have been read under the wrong rules. */
    boolean mayHaveMisread(ReplicationLease lease, Source source) {
        TableSelection selection = new TableSelection(lease.replication().definition());
        if (!selection.keepsAnythingBack()) {
            return false;
        }
        List<ReplicatedTable> known = tables.of(lease.name());
        Map<String, String> moved = moved(selection, tables.census(lease.name()), known, source.listTables());
        return known.stream().anyMatch(table -> table.isReady() && moved.containsKey(table.name()));
    }

    /** Removes all tables and then the replication. A table that is locked does not keep the others. */
    void drop(ReplicationLease lease) {
        Queue<Problem> obstacles = new ConcurrentLinkedQueue<>();
        lease.forEach(tables.of(lease.name()), false, table -> {
            try {
                remove(lease, table);
            } catch (Problem problem) {
                obstacles.add(problem);
                sources.find(lease.replication().definition().connection()).ifPresent(Source::ping);
            }
        });
        if (!obstacles.isEmpty()) {
            throw obstacles.remove();
        }
        lease.write(() -> store.delete(lease.name()));
    }

    private void join(
            ReplicationLease lease, TableSelection selection, List<ListedTable> fresh, Map<String, String> suspicions) {
        boolean holds = selection.definition().newTables() == ReplicationDefinition.Newcomers.HOLD;
        lease.write(() -> {
            tables.add(
                    lease.name(),
                    fresh.stream().map(ListedTable::name).sorted().toList(),
                    holds ? ReplicatedTable.Membership.HELD : ReplicatedTable.Membership.INCLUDED,
                    false);
            tables.of(lease.name()).stream()
                    .filter(table -> suspicions.containsKey(table.name()))
                    .forEach(table -> tables.hold(
                            table,
                            ProblemCode.INVALID_DEFINITION.because(suspicions.get(table.name())
                                    + " Give it the rules that it needs, and name it in POST "
                                    + Replication.path(lease.name())
                                    + "/admit. Or exclude it.")));
        });
    }

    /** By name, why tables must wait for a person whose rows were kept back under another name at the census. */
    private Map<String, String> moved(
            TableSelection selection, Census census, List<ReplicatedTable> known, List<ListedTable> all) {
        Map<String, ReplicatedTable> members =
                known.stream().collect(Collectors.toMap(ReplicatedTable::name, table -> table));
        Function<ListedTable, List<String>> formerNames = census.formerNames(
                all,
                name -> selection.excludes(name)
                        || (members.containsKey(name)
                                && (members.get(name).isKeptBack() || RuleEscapes.hasRules(selection, name))));
        Map<String, String> moved = new HashMap<>();
        if (all.stream().allMatch(table -> formerNames.apply(table).isEmpty())) {
            return moved;
        }
        for (ListedTable table : selection.select(all, members.keySet())) {
            for (String former : formerNames.apply(table)) {
                ReplicatedTable member = members.get(former);
                if (member == null || selection.excludes(former)) {
                    moved.putIfAbsent(table.name(), "It may hold rows of " + former + ", which is excluded.");
                } else if (member.isKeptBack()) {
                    moved.putIfAbsent(table.name(), "It may hold rows of " + former + ", which was held.");
                } else {
                    new RuleEscapes(selection, List.of(predecessor(member, true)), List.of())
                            .escape(table)
                            .ifPresent(why -> moved.putIfAbsent(table.name(), why));
                }
            }
        }
        return moved;
    }

    /** By name, why newcomers must wait for a person. */
    private Map<String, String> suspicions(
            TableSelection selection, List<ReplicatedTable> known, List<ListedTable> all, List<ListedTable> fresh) {
        Set<String> present = all.stream().map(ListedTable::name).collect(Collectors.toSet());
        Predicate<ReplicatedTable> vanished =
                table -> table.membership() != ReplicatedTable.Membership.DROPPED && !present.contains(table.name());
        RuleEscapes escapes = new RuleEscapes(
                selection,
                known.stream()
                        .filter(table -> RuleEscapes.hasRules(selection, table.name()))
                        .map(table -> predecessor(table, vanished.test(table)))
                        .toList(),
                all);
        Optional<String> heldBefore = known.stream()
                .filter(table -> table.isHeldForCause() && vanished.test(table))
                .findFirst()
                .map(table -> "It may be " + table.name() + ", which was held, under another name.");
        Map<String, String> suspicions = new HashMap<>();
        fresh.forEach(table ->
                escapes.suspicion(table).or(() -> heldBefore).ifPresent(why -> suspicions.put(table.name(), why)));
        return suspicions;
    }

    private RuleEscapes.Predecessor predecessor(ReplicatedTable table, boolean vanished) {
        return new RuleEscapes.Predecessor(
                table.name(),
                Objects.requireNonNullElse(table.admittedColumns(), List.of()),
                table.plan() == null ? List.of() : table.plan().heldColumns(),
                setup.presentMasks(table),
                vanished);
    }

    private static boolean isOutdated(TableSelection selection, ReplicatedTable table, ListedTable listed) {
        if (table.isHeldForCause()) {
            return false;
        }
        return table.membership() == ReplicatedTable.Membership.HELD
                ? selection.definition().newTables() == ReplicationDefinition.Newcomers.INCLUDE
                        || selection.names(table.name())
                : !selection.digest(listed).equals(table.plannedFor());
    }

    private void leave(ReplicationLease lease, TableSelection selection, Source source, ReplicatedTable table) {
        if (!selection.covers(table.name()) || table.membership() == ReplicatedTable.Membership.HELD) {
            remove(lease, table);
            return;
        }
        if (table.membership() == ReplicatedTable.Membership.INCLUDED) {
            if (source.hides(new Origin.Table(table.name()))) {
                throw ProblemCode.MISSING_PRIVILEGE.because(
                        "The role may no longer read the table. Grant it SELECT, or exclude the table.");
            }
            lease.write(() -> tables.move(table, ReplicatedTable.Membership.DROPPED));
        }
        // Its rows in unconfirmed runs belong to those runs' instants.
        if (table.plan() != null
                && !parts.pending(lease.name()).contains(table.subscription().entity())) {
            setup.release(lease, table);
        }
    }

    private void remove(ReplicationLease lease, ReplicatedTable table) {
        setup.release(lease, table);
        lease.write(() -> tables.delete(table));
    }

    private void each(
            ReplicationLease lease, Source source, List<ReplicatedTable> some, Consumer<ReplicatedTable> work) {
        lease.forEach(some, true, table -> {
            for (int tried = 1; ; tried++) {
                try {
                    work.accept(table);
                    return;
                } catch (RuntimeException e) {
                    Problem problem = TableFaults.blame(e, source, lease);
                    if (tried == TableFaults.TRIES || table.error() != null || !TableFaults.isWorthRetrying(problem)) {
                        lease.write(() -> tables.unplanned(table, problem));
                        return;
                    }
                }
            }
        });
    }
}
