package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.postgres.ViewDependencies;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.capture.trigger.postgres.install.PostgresTriggerInstaller;
import dev.tidemark.capture.trigger.postgres.install.TriggerRemover;
import dev.tidemark.capture.trigger.postgres.position.Inspection;
import dev.tidemark.capture.trigger.postgres.position.Inspection.LogStatus;
import dev.tidemark.capture.trigger.postgres.position.PostgresGapCheck;
import dev.tidemark.capture.trigger.postgres.position.PostgresTriggerPosition;
import dev.tidemark.capture.trigger.postgres.retention.PostgresHolds;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/** Fixes a run's bounds. They are two positions, which the request and the plan's next position hold already. */
final class PostgresTriggerPlanner {

    private static final String NO_BOUNDS = "{}";

    private final PostgresSource source;
    private final TriggerSettings settings;
    private final CapturedSubscription subscription;
    private final CaptureRequest request;

    PostgresTriggerPlanner(
            PostgresSource source,
            TriggerSettings settings,
            CapturedSubscription subscription,
            CaptureRequest request) {
        this.source = source;
        this.settings = settings;
        this.subscription = subscription;
        this.request = request;
    }

    Planning plan() {
        return switch (request.type()) {
            case INIT -> initialLoad();
            case DELTA -> delta(PostgresTriggerPosition.of(request.position()));
            case REPEAT -> source.call(this::repeat);
            case FULL, RECONCILE -> source.call(this::full);
        };
    }

    /** The position is taken once every trigger and hold is committed, and before a row is read. */
    private Planning initialLoad() {
        WatchedTables watched = WatchedTables.of(subscription.entity());
        List<PostgresChangeLog> logs = source.call(connection -> {
            PostgresTriggerCheck.requireWatchable(connection, watched);
            return PostgresChangeLog.of(connection, watched);
        });
        UUID load = UUID.randomUUID();
        Optional<Planning.Waiting> waiting = source.call(connection -> subscribe(connection, logs, load));
        if (waiting.isPresent()) {
            return waiting.get();
        }
        List<Long> views = watched.plain() ? List.of() : views();
        return source.call(connection -> {
            Inspection now = Inspection.of(connection, subscription, logs, views);
            if (now.states().stream()
                    .anyMatch(table ->
                            table.oid() == 0 || !table.lackingRowTrigger().isEmpty())) {
                return new Planning.Waiting("The tables changed while their triggers were being installed.", null);
            }
            Position next = PostgresHolds.sign(connection, PostgresTriggerPosition.first(load, now), false)
                    .stored();
            return Plan.of(next, NO_BOUNDS).selecting(null, next.pointer());
        });
    }

    private Optional<Planning.Waiting> subscribe(Connection connection, List<PostgresChangeLog> logs, UUID load)
            throws SQLException {
        for (PostgresChangeLog log : logs) {
            Optional<Planning.Waiting> waiting = new PostgresTriggerInstaller(
                            connection, subscription, settings, request.fence())
                    .subscribe(log, load);
            if (waiting.isPresent()) {
                return waiting;
            }
        }
        // A key that has had another type has had another log.
        giveUpHolds(connection, held -> !held.load().equals(load));
        return Optional.empty();
    }

    /** Without a position no hold is of use, and after a switch to FULL_EACH_RUN no initial load comes to replace it. */
    private Planning full(Connection connection) throws SQLException {
        if (request.position() == null) {
            giveUpHolds(connection, held -> true);
        }
        return Plan.of(null, NO_BOUNDS);
    }

    /** A log that cannot go now is still pruned, and goes with the subscription at the latest. */
    private void giveUpHolds(Connection connection, Predicate<PostgresHolds.HeldLog> useless) throws SQLException {
        for (PostgresHolds.HeldLog held : PostgresHolds.of(connection, subscription)) {
            if (useless.test(held)) {
                request.fence().run();
                new TriggerRemover(connection, source, settings).unsubscribe(subscription, held);
            }
        }
    }

    private List<Long> views() {
        try (PostgresSnapshot snapshot = source.snapshot(subscription.entity().origin(), new Cancellation())) {
            return ViewDependencies.of(snapshot).views();
        }
    }

    private Inspection inspect(PostgresTriggerPosition from) {
        return source.callPinned(connection -> PostgresGapCheck.verified(connection, subscription, from));
    }

    private Planning delta(PostgresTriggerPosition from) {
        Inspection now = inspect(from);
        if (now.knowsOfLaterThan(from)) {
            throw TriggerProblems.stateWentBack();
        }
        List<LogStatus> uncovered = now.statuses().stream()
                .filter(status -> !status.state().isCovered())
                .toList();
        if (!uncovered.isEmpty()) {
            for (LogStatus status : uncovered) {
                Optional<Planning.Waiting> waiting = source.call(
                        connection -> new PostgresTriggerInstaller(connection, subscription, settings, request.fence())
                                .cover(status));
                if (waiting.isPresent()) {
                    return waiting.get();
                }
            }
            now = inspect(from);
        }
        // An empty delta writes no receipt, so it keeps the snapshot that the last receipt vouches for.
        boolean empty = !now.differsFrom(from);
        PostgresTriggerPosition unsigned = from.movedTo(empty ? from.snapshot() : now.snapshot(), now);
        PostgresTriggerPosition to =
                empty ? unsigned : source.call(connection -> PostgresHolds.sign(connection, unsigned, false));
        return Plan.of(to.stored(), NO_BOUNDS)
                .selecting(from.pointer(), to.pointer())
                .emptyIf(empty);
    }

    private Planning repeat(Connection connection) throws SQLException {
        PostgresTriggerPosition to = PostgresTriggerPosition.of(request.position());
        Inspection now = PostgresGapCheck.verified(connection, subscription, to);
        if (request.repeatPosition() == null) {
            return Plan.of(null, NO_BOUNDS).selecting(null, to.pointer());
        }
        PostgresTriggerPosition from = PostgresTriggerPosition.of(request.repeatPosition());
        if (!from.load().equals(to.load())
                || !now.statuses().stream().allMatch(status -> status.reachesBackTo(from.snapshot()))) {
            throw TriggerProblems.repeatExpired();
        }
        return Plan.of(null, NO_BOUNDS).selecting(from.pointer(), to.pointer());
    }
}
