package dev.tidemark.replication;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.plan.TablePlan;
import dev.tidemark.replication.plan.TableSelection;
import dev.tidemark.replication.state.ReplicatedTable;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.replication.state.Replication;
import dev.tidemark.replication.state.ReplicationRun;
import dev.tidemark.replication.state.ReplicationRunStore;
import dev.tidemark.replication.state.ReplicationStore;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.TargetGroups;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Shows replications. It asks only the state database. */
@Service
public class ReplicationViews {
    private final ReplicationStore store;
    private final ReplicatedTables tables;
    private final ReplicationRunStore runs;
    private final TargetGroups targets;
    private final Clock clock;

    ReplicationViews(
            ReplicationStore store,
            ReplicatedTables tables,
            ReplicationRunStore runs,
            TargetGroups targets,
            Clock clock) {
        this.targets = targets;
        this.store = store;
        this.tables = tables;
        this.runs = runs;
        this.clock = clock;
    }

    public ReplicationView get(String name) {
        return view(store.get(name), true);
    }

    /** Those whose names sort after this one, without their tables. */
    public Stream<ReplicationView> following(String after, Predicate<String> visible) {
        return store.following(after).stream()
                .filter(replication -> visible.test(replication.name()))
                .map(replication -> view(replication, false));
    }

    public List<ReplicationView> withTables(Predicate<String> visible) {
        return store.following("").stream()
                .filter(replication -> visible.test(replication.name()))
                .map(replication -> view(replication, true))
                .toList();
    }

    private ReplicationView view(Replication replication, boolean withTables) {
        String name = replication.name();
        Long open =
                runs.open(name).stream().findFirst().map(ReplicationRun::number).orElse(null);
        List<ReplicatedTable> members = tables.of(name);
        Map<String, ReplicatedTables.TableProgress> progress = tables.progress(name);
        List<ReplicationView.TableState> states = members.stream()
                .map(table -> state(table, progress.get(table.subscription().entity()), open != null))
                .toList();
        Map<ReplicationView.TableStatus, Long> counts = states.stream()
                .collect(
                        Collectors.groupingBy(ReplicationView.TableState::status, TreeMap::new, Collectors.counting()));
        String inconsistency = members.stream()
                .filter(ReplicatedTable::isReady)
                .flatMap(table -> table.readyPlan().inconsistency(table.name()).stream())
                .findFirst()
                .orElse(replication.inconsistency());
        List<Long> unconfirmed = runs.unconfirmed(name);
        Instant asOf = replication.asOf();
        return new ReplicationView(
                name,
                replication.definition().connection(),
                status(replication, states, counts),
                replication.error(),
                replication.paused(),
                inconsistency == null,
                inconsistency,
                asOf,
                asOf == null
                        ? null
                        : Math.max(0, Duration.between(asOf, clock.instant()).toMillis()) / 1000.0,
                open,
                unconfirmed.size(),
                unconfirmed.isEmpty() ? null : unconfirmed.get(0),
                replication.paused() ? null : replication.nextRunAt(),
                replication.createdAt(),
                replication.definition(),
                counts,
                withTables ? states : null);
    }

    private static ReplicationView.ReplicationStatus status(
            Replication replication,
            List<ReplicationView.TableState> states,
            Map<ReplicationView.TableStatus, Long> counts) {
        if (replication.dropping()) {
            return ReplicationView.ReplicationStatus.DROPPING;
        }
        if (replication.paused()) {
            return ReplicationView.ReplicationStatus.PAUSED;
        }
        if (replication.error() != null) {
            return ReplicationView.ReplicationStatus.FAILED;
        }
        TableSelection selection = new TableSelection(replication.definition());
        boolean readsNothing = states.stream()
                .allMatch(table -> table.status() == ReplicationView.TableStatus.HELD
                        || table.status() == ReplicationView.TableStatus.DROPPED);
        if (readsNothing
                || states.stream()
                        .anyMatch(table -> table.error() != null
                                || (table.status() == ReplicationView.TableStatus.DROPPED
                                        && selection.names(table.table())))) {
            return ReplicationView.ReplicationStatus.DEGRADED;
        }
        return counts.containsKey(ReplicationView.TableStatus.LOADING)
                ? ReplicationView.ReplicationStatus.LOADING
                : ReplicationView.ReplicationStatus.ACTIVE;
    }

    private ReplicationView.TableState state(
            ReplicatedTable table, ReplicatedTables.@Nullable TableProgress progress, boolean running) {
        ReplicationView.LoadProgress load = progress == null || progress.loadedRows() == null
                ? null
                : new ReplicationView.LoadProgress(
                        progress.loadedRows(), progress.estimatedRows(), progress.startedAt());
        boolean inLake = Optional.ofNullable(table.plan())
                .map(TablePlan::target)
                .filter(target -> target.kind() == TargetDefinition.Kind.ICEBERG)
                .isPresent();
        return ReplicationView.TableState.of(
                table.name(),
                status(table, progress != null && progress.loaded(), running),
                table.plan(),
                inLake ? targets.metadataLocation(table.subscription()).orElse(null) : null,
                table.rows(),
                load,
                table.error());
    }

    private static ReplicationView.TableStatus status(ReplicatedTable table, boolean loaded, boolean running) {
        if (table.membership() != ReplicatedTable.Membership.INCLUDED) {
            return table.membership() == ReplicatedTable.Membership.HELD
                    ? ReplicationView.TableStatus.HELD
                    : ReplicationView.TableStatus.DROPPED;
        }
        if (table.error() != null) {
            return table.error().code() == ProblemCode.NEEDS_REINIT
                    ? ReplicationView.TableStatus.NEEDS_REINIT
                    : ReplicationView.TableStatus.FAILED;
        }
        if (loaded) {
            return ReplicationView.TableStatus.ACTIVE;
        }
        return running ? ReplicationView.TableStatus.LOADING : ReplicationView.TableStatus.PENDING;
    }
}
