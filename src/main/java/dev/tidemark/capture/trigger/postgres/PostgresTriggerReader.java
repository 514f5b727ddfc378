package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.FullScan;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.postgres.ChangedKeyReader;
import dev.tidemark.capture.postgres.ChangedRows;
import dev.tidemark.capture.postgres.TxSnapshot;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.capture.trigger.postgres.position.Inspection;
import dev.tidemark.capture.trigger.postgres.position.PostgresGapCheck;
import dev.tidemark.capture.trigger.postgres.position.PostgresTableState;
import dev.tidemark.capture.trigger.postgres.position.PostgresTriggerPosition;
import dev.tidemark.capture.trigger.postgres.retention.PostgresHolds;
import dev.tidemark.problem.Problem;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Reads a planned run. The source is judged again under the reading snapshot, since it may have changed meanwhile. */
final class PostgresTriggerReader {

    private final PostgresSource source;
    private final CapturedSubscription subscription;
    private final RunWriter writer;
    private final WatchedTables watched;

    PostgresTriggerReader(PostgresSource source, CapturedSubscription subscription, RunWriter writer) {
        this.source = source;
        this.subscription = subscription;
        this.writer = writer;
        this.watched = WatchedTables.of(subscription.entity());
    }

    Plan read(CaptureRequest request, Plan plan) {
        if (plan.next() == null) {
            reread(request);
            return plan;
        }
        PostgresTriggerPosition to = PostgresTriggerPosition.of(plan.next());
        PostgresTriggerPosition reached;
        try (PostgresSnapshot snapshot = open(to)) {
            // A pinned snapshot is older than the plan's receipt.
            PostgresTriggerPosition visible = source.isPinned()
                    ? to.signed(PostgresTriggerPosition.of(request.position()).receipt())
                    : to;
            Inspection now = snapshot.call(connection -> PostgresGapCheck.verified(connection, subscription, visible));
            reached = to.alsoHaving(now);
            if (request.type() == RunType.INIT) {
                FullScan.read(snapshot, now.states(), subscription, request, writer);
            } else {
                readChanges(
                        snapshot,
                        PostgresTriggerPosition.of(request.position()),
                        to,
                        TriggerProblems::prunedBeyondPosition);
            }
        }
        Position next = source.call(connection -> PostgresHolds.sign(connection, reached, true))
                .stored();
        return plan.leadingTo(next).selecting(plan.from(), next.pointer());
    }

    private void reread(CaptureRequest request) {
        if (request.type() != RunType.REPEAT || request.repeatPosition() == null) {
            FullScan.read(subscription, request, writer);
            return;
        }
        PostgresTriggerPosition to = PostgresTriggerPosition.of(request.position());
        try (PostgresSnapshot snapshot = open(to)) {
            snapshot.call(connection -> PostgresGapCheck.verified(connection, subscription, to));
            readChanges(
                    snapshot, PostgresTriggerPosition.of(request.repeatPosition()), to, TriggerProblems::repeatExpired);
        }
    }

    private PostgresSnapshot open(PostgresTriggerPosition position) {
        try {
            return source.snapshot(
                    subscription.entity().origin(),
                    watched.plain() ? List.of() : watched.tables(),
                    writer.cancellation());
        } catch (Problem problem) {
            if (!problem.code().retryable()) {
                // What has gone since the plan may be a gap, and is named more exactly there.
                source.call(connection -> PostgresGapCheck.verified(connection, subscription, position));
            }
            throw problem;
        }
    }

    private void readChanges(
            PostgresSnapshot snapshot,
            PostgresTriggerPosition from,
            PostgresTriggerPosition to,
            Supplier<Problem> ifPruned) {
        List<ChangedRows> changes = snapshot.call(connection -> changes(connection, from, to, ifPruned));
        ChangedKeyReader.read(snapshot, subscription, changes, writer);
    }

    private List<ChangedRows> changes(
            Connection connection, PostgresTriggerPosition from, PostgresTriggerPosition to, Supplier<Problem> ifPruned)
            throws SQLException {
        List<Inspection.LogStatus> statuses =
                Inspection.since(connection, subscription, from).statuses();
        List<ChangedRows> changes = new ArrayList<>();
        for (int i = 0; i < statuses.size(); i++) {
            TxSnapshot start = statuses.get(i).start(from.snapshot());
            if (!statuses.get(i).reachesBackTo(start)) {
                throw ifPruned.get();
            }
            PostgresTableState table = to.tables().get(i);
            changes.add(LoggedChanges.between(
                    connection,
                    table.log(),
                    start,
                    to.snapshot(),
                    table.newSince(from.tables().get(i))));
        }
        return changes;
    }
}
