package dev.tidemark.replication;

import dev.tidemark.definition.subscription.Schedule;
import dev.tidemark.http.Dropped;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.plan.NamePatterns;
import dev.tidemark.replication.plan.QualifiedName;
import dev.tidemark.replication.plan.ReplicationDefinition;
import dev.tidemark.replication.plan.TableSelection;
import dev.tidemark.replication.state.ReplicatedTable;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.replication.state.Replication;
import dev.tidemark.replication.state.ReplicationRunStore;
import dev.tidemark.replication.state.ReplicationStore;
import dev.tidemark.source.ListedTable;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Declares, steers and drops replications. It stores what is wanted, and a worker carries that out. */
@Service
public class Replications {
    private final ReplicationStore store;
    private final ReplicatedTables tables;
    private final ReplicationRunStore runs;
    private final ReplicationInspection inspection;
    private final ReplicationWaits waits;
    private final TransactionTemplate transaction;
    private final Clock clock;

    Replications(
            ReplicationStore store,
            ReplicatedTables tables,
            ReplicationRunStore runs,
            ReplicationInspection inspection,
            ReplicationWaits waits,
            TransactionTemplate transaction,
            Clock clock) {
        this.store = store;
        this.tables = tables;
        this.runs = runs;
        this.inspection = inspection;
        this.waits = waits;
        this.transaction = transaction;
        this.clock = clock;
    }

    /**
     * Returns whether the replication is new. The same definition again changes nothing.
     *
     * @param patience how long to wait until its tables are set up
     */
    public boolean put(String name, ReplicationDefinition typed, Duration patience) {
        Optional<Replication> seen = store.find(name).map(Replication::requireNotDropping);
        ReplicationDefinition checked = inspection.normalized(typed);
        if (seen.filter(known -> Json.same(known.definition(), checked)).isPresent()) {
            return false;
        }
        seen.ifPresent(known -> requireSameSource(known, checked));
        ReplicationInspection.Vetted vetted = inspection.vet(name, checked);
        boolean created = transaction.execute(status -> store(name, vetted));
        awaitSetUp(name, patience);
        return created;
    }

    public Dropped drop(String name, Duration patience) {
        boolean existed = transaction.execute(status -> store.lockIfPresent(name)
                .map(found -> {
                    store.beginDrop(name);
                    return true;
                })
                .orElse(false));
        if (!existed) {
            return Dropped.of(false);
        }
        return new Dropped(
                Dropped.DropResult.DROPPED,
                waits.until(
                                name,
                                patience,
                                () -> store.find(name).filter(Replication::dropping),
                                left -> left.isEmpty() || left.get().error() != null)
                        .map(left -> left.error() == null
                                ? "Its tables are still being released."
                                : left.error().detail())
                        .orElse(null));
    }

    /** A run that is going ends first. */
    public void pause(String name, boolean paused) {
        transaction.executeWithoutResult(
                status -> store.pause(store.lock(name).requireNotDropping().name(), paused));
    }

    /**
     * Makes the next run load these tables again, and lets AUTO choose their methods anew.
     *
     * @param typed names and patterns; empty for all tables
     */
    public void reinit(String name, List<String> typed, Duration patience) {
        revise(
                name,
                patience,
                members -> (typed.isEmpty() ? members : chosen(members, typed))
                        .stream()
                                .filter(table -> table.membership() == ReplicatedTable.Membership.INCLUDED)
                                .forEach(tables::reinit));
    }

    /** Lets in tables and columns that are held. Both lists take names and patterns. */
    public void admit(String name, List<String> typedTables, List<String> typedColumns, Duration patience) {
        if (typedTables.isEmpty() && typedColumns.isEmpty()) {
            throw ProblemCode.INVALID_REQUEST.because(
                    "Give tables, columns or both. The pattern * admits all that is held.");
        }
        NamePatterns columns = new NamePatterns(typedColumns);
        revise(name, patience, members -> {
            for (ReplicatedTable table : chosen(members, typedTables)) {
                if (table.membership() == ReplicatedTable.Membership.HELD) {
                    tables.move(table, ReplicatedTable.Membership.INCLUDED);
                }
                // Whoever admits a table that is held for another cause has not been told of its target.
                if (table.error() != null
                        && (table.membership() != ReplicatedTable.Membership.HELD
                                || table.error().code() == ReplicatedTable.OCCUPIED)) {
                    tables.review(table);
                }
            }
            requireMatched(
                    columns,
                    members.stream().flatMap(table -> heldColumns(table).map(QualifiedName.parse(table.name())::with)),
                    "held column");
            for (ReplicatedTable table : members) {
                List<String> admitted = heldColumns(table)
                        .filter(column -> columns.matches(
                                QualifiedName.parse(table.name()).with(column)))
                        .toList();
                if (!admitted.isEmpty()) {
                    tables.admitColumns(table, admitted);
                }
            }
        });
    }

    private boolean store(String name, ReplicationInspection.Vetted vetted) {
        ReplicationDefinition definition = vetted.selection().definition();
        boolean created = store.add(name, definition, clock.instant());
        Replication before = store.lock(name).requireNotDropping();
        requireSameSource(before, definition);
        // A table that the old definition covered too is new to the source, which is for newTables to decide.
        TableSelection old = new TableSelection(before.definition());
        tables.add(
                name,
                vetted.selected().stream()
                        .map(ListedTable::name)
                        .filter(table -> created || !old.covers(table))
                        .toList(),
                ReplicatedTable.Membership.INCLUDED,
                true);
        store.redefine(name, definition);
        store.revise(name);
        Schedule schedule = definition.schedule();
        if (created || !Objects.equals(schedule, before.definition().schedule())) {
            store.schedule(name, schedule == null ? null : schedule.next(clock.instant()));
        }
        if (schedule != null && !before.paused()) {
            runs.queue(name);
        }
        return created;
    }

    private void revise(String name, Duration patience, Consumer<List<ReplicatedTable>> change) {
        transaction.executeWithoutResult(status -> {
            store.lock(name).requireNotDropping();
            change.accept(tables.of(name));
            store.revise(name);
        });
        awaitSetUp(name, patience);
    }

    private void awaitSetUp(String name, Duration patience) {
        waits.until(name, patience, () -> store.get(name), now -> now.synced() || now.failedSinceRevised());
    }

    private static void requireSameSource(Replication before, ReplicationDefinition definition) {
        if (!before.definition().connection().equals(definition.connection())) {
            throw ProblemCode.CONFLICT.because("The replication reads '"
                    + before.definition().connection() + "'. DELETE it first, or declare another.");
        }
    }

    private static Stream<String> heldColumns(ReplicatedTable table) {
        return table.plan() == null ? Stream.empty() : table.plan().heldColumns().stream();
    }

    private static List<ReplicatedTable> chosen(List<ReplicatedTable> members, List<String> typed) {
        NamePatterns patterns = new NamePatterns(typed);
        requireMatched(patterns, members.stream().map(table -> QualifiedName.parse(table.name())), "table");
        return members.stream()
                .filter(table -> patterns.matches(QualifiedName.parse(table.name())))
                .toList();
    }

    private static void requireMatched(NamePatterns patterns, Stream<QualifiedName> names, String what) {
        patterns.unmatched(names).stream().findFirst().ifPresent(pattern -> {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "'" + pattern.typed() + "' matches no " + what + " of this replication. GET lists them.");
        });
    }
}
