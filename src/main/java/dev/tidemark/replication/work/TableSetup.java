package dev.tidemark.replication.work;

import dev.tidemark.capture.Findings;
import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.definition.entity.Definition;
import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.entity.MaskTracker;
import dev.tidemark.definition.entity.MaskedEntity;
import dev.tidemark.definition.subscription.SettingsRequest;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.lifecycle.SubscriptionControls;
import dev.tidemark.engine.lifecycle.SubscriptionRegistration;
import dev.tidemark.engine.lifecycle.SubscriptionRemoval;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.plan.TablePlan;
import dev.tidemark.replication.plan.TablePlanner;
import dev.tidemark.replication.plan.TableSelection;
import dev.tidemark.replication.state.ReplicatedTable;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.replication.state.Replication;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Mask;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.TargetGroups;
import dev.tidemark.source.ListedTable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** Makes a table's entity, subscription and target, and removes them. Every step can be repeated after a crash. */
@Component
class TableSetup {
    private final TablePlanner planner;
    private final ReplicatedTables tables;
    private final Entities entities;
    private final MaskTracker maskTracker;
    private final SubscriptionRegistration registration;
    private final SubscriptionControls controls;
    private final SubscriptionRemoval removal;
    private final TargetGroups targets;

    TableSetup(
            TablePlanner planner,
            ReplicatedTables tables,
            Entities entities,
            MaskTracker maskTracker,
            SubscriptionRegistration registration,
            SubscriptionControls controls,
            SubscriptionRemoval removal,
            TargetGroups targets) {
        this.planner = planner;
        this.tables = tables;
        this.entities = entities;
        this.maskTracker = maskTracker;
        this.registration = registration;
        this.controls = controls;
        this.removal = removal;
        this.targets = targets;
    }

    void setUp(ReplicationLease lease, TableSelection selection, ReplicatedTable table, ListedTable listed) {
        SubscriptionId id = table.subscription();
        TablePlan before = table.plan();
        Findings findings = new Findings();
        TablePlan plan = planner.plan(
                lease.name(),
                selection,
                table.name(),
                table.reinit() ? null : before,
                table.admittedColumns(),
                findings);
        Definition definition = plan.entity(selection.definition().connection(), table.name(), masks(table, plan));
        lease.fence();
        if (before != null && !Objects.equals(before.target(), plan.target())) {
            unsubscribe(lease, table);
        }
        DefinedEntity entity = orElse(
                        () -> entities.define(id.entity(), definition, findings), ProblemCode.ENTITY_IN_USE, () -> {
                            unsubscribe(lease, table);
                            return entities.define(id.entity(), definition);
                        })
                .entity();
        List<String> columns = Column.names(entity.columns());
        SettingsRequest settings = plan.subscription(selection.definition(), columns);
        orElse(
                () -> registration.put(id, settings, false),
                ProblemCode.REINIT_REQUIRED,
                () -> registration.put(id, settings, true));
        if (table.reinit()) {
            controls.reinit(id, false);
        }
        TargetDefinition target = plan.target();

        // Only a PUT gives a table that has a plan another target.
        boolean asked = table.reviewed() || (before != null && !Objects.equals(before.target(), target));
        boolean occupied = target != null && targets.define(id, target, asked);
        if (occupied && !asked) {
            release(lease, table);
            lease.write(() -> tables.hold(
                    table,
                    ReplicatedTable.OCCUPIED.because(
                            "Its target table belongs to another writer, whose rows a load would replace. Exclude it, or give it a targetTable"
                                    + " under overrides. Then, or to take that table over, name it in POST "
                                    + Replication.path(lease.name()) + "/admit.")));
            return;
        }
        if (target != null) {
            targets.withdrawMasked(
                    id,
                    written ->
                            TablePlanner.masks(selection, table.name(), written).keySet());
        }
        TablePlan resolved = occupied ? plan.resolvedBy(entity).takingOver() : plan.resolvedBy(entity);
        List<String> admitted = columns.stream()
                .filter(column -> !plan.heldColumns().contains(column))
                .toList();
        lease.write(() -> tables.planned(table, resolved, selection.digest(listed), admitted));
    }

    /** The masks that its entity has, which include those that have followed a renamed column. */
    Map<String, Mask> presentMasks(ReplicatedTable table) {
        return table.plan() == null
                ? Map.of()
                : orElse(
                        () -> entities.get(table.subscription().entity())
                                .definition()
                                .masks(),
                        ProblemCode.NOT_FOUND,
                        Map::of);
    }

    /** Leaves nothing of the table in the source. Its copy stays. */
    void release(ReplicationLease lease, ReplicatedTable table) {
        unsubscribe(lease, table);
        entities.delete(table.subscription().entity());
        lease.write(() -> tables.released(table));
    }

    private void unsubscribe(ReplicationLease lease, ReplicatedTable table) {
        lease.fence();
        String pending = removal.drop(table.subscription(), true).pending();
        if (pending != null) {
            throw ProblemCode.SUBSCRIPTION_DROPPING.because(pending);
        }
        lease.write(() -> tables.unsubscribed(table));
    }

    /** A mask stays on a column that is renamed out of its pattern, and no new column takes over masked values unseen. */
    private Map<String, Mask> masks(ReplicatedTable table, TablePlan plan) {
        Map<String, Mask> masks = new TreeMap<>(plan.masks());
        TablePlan before = table.plan();
        if (before == null) {
            return masks;
        }
        String entity = table.subscription().entity();
        MaskedEntity masked = maskTracker.current(entity);
        entities.get(entity).definition().masks().forEach((column, mask) -> {
            if (!before.masks().containsKey(column) && masked.hasColumn(column)) {
                masks.putIfAbsent(column, mask);
            }
        });
        List<String> exposed = masked.suspects().stream()
                .filter(column -> !masks.containsKey(column)
                        && (plan.columns().isEmpty() || plan.columns().contains(column)))
                .toList();
        if (!exposed.isEmpty() && !table.reviewed()) {
            throw ProblemCode.INVALID_DEFINITION.because("The source has changed, and the columns " + exposed
                    + " may now hold masked values. Mask them, or name the table in POST "
                    + Replication.path(table.subscription().subscriber()) + "/admit.");
        }
        return masks;
    }

    private static <T> T orElse(Supplier<T> first, ProblemCode refusal, Supplier<T> second) {
        try {
            return first.get();
        } catch (Problem problem) {
            if (problem.code() != refusal) {
                throw problem;
            }
            return second.get();
        }
    }
}
