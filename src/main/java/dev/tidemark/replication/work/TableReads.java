package dev.tidemark.replication.work;

import dev.tidemark.capture.Capture;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.capture.RunType;
import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.admission.InlineRuns;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.Problem;
import dev.tidemark.replication.state.ReplicatedTable;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.source.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The runs of one table's subscription. */
@Component
class TableReads {
    private static final RunRequest WHOLE = new RunRequest(RunType.FULL, null, null, null, null, null);

    /** How long a load waits for a lock or a DBA before the run goes on without its table. */
    private static final Duration LOAD_PATIENCE = Duration.ofSeconds(15);

    /** A delta may wait for the log to be read up to its instant. */
    private static final Duration DELTA_PATIENCE = Duration.ofMinutes(1);

    private static final Duration PATIENCE_AFTER_FAILURE = Duration.ofSeconds(2);

    private final InlineRuns inline;
    private final Runs runs;
    private final Subscriptions subscriptions;
    private final Entities entities;
    private final Captures captures;
    private final ReplicatedTables tables;
    private final TableRows rows;

    TableReads(
            InlineRuns inline,
            Runs runs,
            Subscriptions subscriptions,
            Entities entities,
            Captures captures,
            ReplicatedTables tables,
            TableRows rows) {
        this.inline = inline;
        this.runs = runs;
        this.subscriptions = subscriptions;
        this.entities = entities;
        this.captures = captures;
        this.tables = tables;
        this.rows = rows;
    }

    static boolean needsLoad(Subscription subscription) {
        return subscription.positions().current() == null || subscription.isReloadDue();
    }

    /** By entity. */
    Map<String, Subscription> subscriptions(ReplicationLease lease) {
        return subscriptions.ofSubscriber(lease.name()).stream()
                .collect(Collectors.toMap(subscription -> subscription.name().entity(), subscription -> subscription));
    }

    /** Waits for the run that an earlier worker began, and that the engine has taken over. */
    void awaitInherited(ReplicationLease lease, ReplicatedTable table) {
        runs.newestFirst(table.subscription(), Long.MAX_VALUE, 1)
                .forEach(run -> inline.await(run, coordinator(lease, table, LOAD_PATIENCE)));
    }

    void load(ReplicationLease lease, ReplicatedTable table) {
        inline.run(table.subscription(), RunRequest.DELTA, null, coordinator(lease, table, LOAD_PATIENCE));
    }

    /** Returns false if the table had a gap and was loaded instead, at an instant of its own. */
    boolean catchUp(ReplicationLease lease, ReplicatedTable table, Subscription subscription, @Nullable Source pinned) {
        if (!table.readyPlan().isKeyless()) {
            return inline.run(table.subscription(), RunRequest.DELTA, pinned, coordinator(lease, table, DELTA_PATIENCE))
                            .type()
                    != RunType.INIT;
        }
        subscription.requireTrusted();
        String fingerprint = pinned == null
                ? null
                : rows.read(table.subscription(), pinned, lease.cancellation(), TableRows::fingerprint);
        if (fingerprint == null || needsLoad(subscription) || !fingerprint.equals(table.fingerprint())) {
            // After a crash in between, no digest must vouch for a run that has other rows.
            lease.write(() -> tables.fingerprint(table, null));
            inline.run(
                    table.subscription(),
                    needsLoad(subscription) ? RunRequest.DELTA : WHOLE,
                    pinned,
                    coordinator(lease, table, DELTA_PATIENCE));
            lease.write(() -> tables.fingerprint(table, fingerprint));
        }
        return true;
    }

    /** The ids of the subscriptions that need no run. Each capture is asked once. */
    Set<Long> unchanged(List<ReplicatedTable> candidates, Map<String, Subscription> byEntity, Source pinned) {
        Map<DeltaMethod, List<Subscription>> byMethod = new EnumMap<>(DeltaMethod.class);
        for (ReplicatedTable table : candidates) {
            Subscription subscription = byEntity.get(table.subscription().entity());
            DeltaSpec delta = table.readyPlan().choice().delta();
            if (subscription != null
                    && !needsLoad(subscription)
                    && subscription.isTrusted()
                    && !subscription.outcomes().isFailing()
                    && table.error() == null
                    && !delta.reconciles()) {
                byMethod.computeIfAbsent(delta.method(), method -> new ArrayList<>())
                        .add(subscription);
            }
        }
        Set<Long> unchanged = new HashSet<>();
        byMethod.values().forEach(alike -> unchanged.addAll(unchanged(alike, pinned)));
        return unchanged;
    }

    private static InlineRuns.Coordinator coordinator(
            ReplicationLease lease, ReplicatedTable table, Duration patience) {
        return lease.waitingUpTo(table.error() == null ? patience : PATIENCE_AFTER_FAILURE);
    }

    private Set<Long> unchanged(List<Subscription> alike, Source pinned) {
        Capture capture =
                captures.of(entities.captured(entities.get(alike.get(0).name().entity())));
        try {
            return capture.unchanged(
                    pinned,
                    alike.stream()
                            .collect(Collectors.toMap(
                                    Subscription::id,
                                    one -> Objects.requireNonNull(
                                            one.positions().current()))));
        } catch (Problem problem) {
            // The tables' own runs will name the cause, or heal it.
            return Set.of();
        }
    }
}
