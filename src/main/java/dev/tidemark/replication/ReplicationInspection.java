package dev.tidemark.replication;

import dev.tidemark.capture.Findings;
import dev.tidemark.engine.run.RunError;
import dev.tidemark.input.Names;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.plan.ReplicationDefinition;
import dev.tidemark.replication.plan.TablePlan;
import dev.tidemark.replication.plan.TablePlanner;
import dev.tidemark.replication.plan.TableSelection;
import dev.tidemark.replication.state.ReplicatedTable;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.replication.state.ReplicationStore;
import dev.tidemark.source.ListedTable;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Sources;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Tells what a replication would do and what it needs in its source, and changes nothing. */
@Service
public class ReplicationInspection {
    /**
     * What a definition would do.
     */
    public record ReplicationPlan(
            @Schema(description = "The replication's name") String name,

            @Schema(description = "The declaration, with its defaults filled in")
            ReplicationDefinition definition,

            @Schema(description = "The tables that it would take, each with its method")
            List<ReplicationView.TableState> tables,

            @Schema(
                    description = "What the role lacks for the methods shown; a table's methodReason names those for a "
                            + "better one")
            List<Privilege> missingPrivileges) {}

    /** A definition that fits its source, with the tables that it takes now. */
    record Vetted(TableSelection selection, List<ListedTable> selected) {}

    private static final Set<ProblemCode> TABLES_OWN = Set.of(ProblemCode.MISSING_PRIVILEGE, ProblemCode.SOURCE_ERROR);

    private final Sources sources;
    private final TablePlanner planner;
    private final ReplicationStore store;
    private final ReplicatedTables tables;
    private final Clock clock;

    ReplicationInspection(
            Sources sources, TablePlanner planner, ReplicationStore store, ReplicatedTables tables, Clock clock) {
        this.sources = sources;
        this.planner = planner;
        this.store = store;
        this.tables = tables;
        this.clock = clock;
    }

    public ReplicationPlan dryRun(String name, ReplicationDefinition typed) {
        Vetted vetted = vet(name, typed);
        ReplicationDefinition definition = vetted.selection().definition();
        Map<String, ReplicatedTable> members = members(name);
        List<ReplicationView.TableState> states = new ArrayList<>();
        Set<Privilege> privileges = new LinkedHashSet<>();
        for (ListedTable table : vetted.selected()) {
            TablePlan plan = null;
            RunError error = null;
            try {
                plan = plan(name, vetted.selection(), table, members.get(table.name()));
                plan = planner.check(name, vetted.selection(), table.name(), plan);
            } catch (Problem problem) {
                error = RunError.of(problem);
            }
            states.add(ReplicationView.TableState.of(
                    table.name(),
                    error == null ? ReplicationView.TableStatus.PENDING : ReplicationView.TableStatus.FAILED,
                    plan,
                    null,
                    0,
                    null,
                    error));
            privileges.addAll(planner.authorization(name, definition.connection(), table.name(), plan));
        }
        return new ReplicationPlan(
                name,
                definition,
                states,
                privileges.stream().filter(privilege -> !privilege.held()).toList());
    }

    public List<Privilege> authorization(String name) {
        String connection = store.get(name).definition().connection();
        return tables.of(name).stream()
                .filter(table -> table.membership() == ReplicatedTable.Membership.INCLUDED)
                .flatMap(table -> planner.authorization(name, connection, table.name(), table.plan()).stream())
                .distinct()
                .toList();
    }

    public String script(String name, boolean remove) {
        store.get(name);
        String script = tables.of(name).stream()
                .filter(ReplicatedTable::isReady)
                .map(table -> planner.script(name, table.name(), remove))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("\n"));
        return script.isEmpty() ? "-- The methods of this replication install nothing in the source.\n" : script;
    }

    ReplicationDefinition normalized(ReplicationDefinition typed) {
        return typed.checked(sources, clock.instant());
    }

    /** Tries the tables that have rules of their own, and one that has none. A table that cannot be read is no mistake in the definition. */
    Vetted vet(String name, ReplicationDefinition typed) {
        Names.requireValid("replication", name);
        TableSelection selection = new TableSelection(normalized(typed));
        Map<String, ReplicatedTable> members = members(name);
        List<ListedTable> listed =
                sources.get(selection.definition().connection()).listTables();
        List<ListedTable> selected = selection.select(listed, members.keySet());
        selection.check(listed, selected, members.keySet());
        boolean triedOne = false;
        for (ListedTable table : selected) {
            if (!table.columns().isEmpty() && (!triedOne || selection.hasOwnRules(table))) {
                triedOne |= tryOut(name, selection, table, members.get(table.name()));
            }
        }
        return new Vetted(selection, selected);
    }

    /** Returns false if the table cannot be read. */
    private boolean tryOut(String name, TableSelection selection, ListedTable table, @Nullable ReplicatedTable member) {
        try {
            planner.check(name, selection, table.name(), plan(name, selection, table, member));
            return true;
        } catch (Problem problem) {
            if (TABLES_OWN.contains(problem.code())) {
                return false;
            }
            throw problem.code().because("At the table " + table.name() + ": " + problem.detail());
        }
    }

    private TablePlan plan(String name, TableSelection selection, ListedTable table, @Nullable ReplicatedTable member) {
        return planner.plan(
                name,
                selection,
                table.name(),
                member == null ? null : member.plan(),
                member == null ? null : member.admittedColumns(),
                new Findings());
    }

    private Map<String, ReplicatedTable> members(String name) {
        return tables.of(name).stream().collect(Collectors.toMap(ReplicatedTable::name, table -> table));
    }
}
