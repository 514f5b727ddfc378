package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.FullScan;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.log.postgres.server.PublicationState;
import dev.tidemark.capture.log.postgres.server.PublishedTable;
import dev.tidemark.capture.log.postgres.stream.FeedSpec;
import dev.tidemark.capture.postgres.ChangedKeyReader;
import dev.tidemark.capture.postgres.ChangedRows;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.store.journal.Feed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Reads a planned run. The source is judged again under the reading snapshot, since it may have changed meanwhile. */
final class PostgresLogRun {
    private static final Duration PATIENCE = Duration.ofMillis(200);

    private final LogContext context;
    private final CapturedSubscription subscription;
    private final RunWriter writer;

    PostgresLogRun(LogContext context, RunWriter writer) {
        this.context = context;
        this.subscription = context.subscription();
        this.writer = writer;
    }

    static Problem pruned() {
        return LogContext.gap("The journal was pruned beyond this subscription's position.");
    }

    static Problem repeatExpired() {
        return ProblemCode.EXPIRED.because(
                "The changes of the last run have been pruned from the journal, so it cannot be repeated. Use recovery for a stored run, or run FULL.");
    }

    Plan read(CaptureRequest request, Plan plan) {
        if (plan.next() == null) {
            reread(request);
            return plan;
        }
        PostgresLogPosition planned = PostgresLogPosition.of(plan.next());
        boolean loads = request.type() == RunType.INIT;
        try (PostgresSnapshot snapshot = open(planned)) {
            PublicationState now = snapshot.call(connection ->
                    loads ? context.verified(connection, planned) : context.verifiedForDelta(connection, planned));
            requireSameMembers(planned, now);
            // The wait also makes sure that no crash of the source can take back what the snapshot shows.
            while (!context.journals().awaitPosition(context.name(), now.logEnd(), PATIENCE)) {
                writer.cancellation().check();
                context.holds().require(subscription.id(), planned.load());
            }
            // The position is the snapshot that the rows come from, so nothing comes twice and no transaction by half.
            // A resumed load has rows of an earlier snapshot, and so goes only as far as its plan.
            PostgresLogPosition to = !writer.checkpoint().isEmpty()
                    ? planned
                    : loads
                            ? PostgresLogPosition.first(planned.load(), subscription.versions(), now)
                            : planned.movedTo(now);
            if (loads) {
                FullScan.read(snapshot, subscription, request, writer);
            }
            PostgresLogPosition reached = loads
                    ? to
                    : readChanges(snapshot, PostgresLogPosition.of(request.position()), to, PostgresLogRun::pruned);
            writer.withCompletion(() -> context.holds().reached(subscription.id(), reached.load(), reached.horizon()));
            return plan.leadingTo(reached.stored())
                    .selecting(plan.from(), reached.pointer())
                    .warning(reached.reload() == null ? List.of() : List.of(Reloads.NEXT_RUN));
        }
    }

    private void reread(CaptureRequest request) {
        if (request.type() != RunType.REPEAT || request.repeatPosition() == null) {
            FullScan.read(subscription, request, writer);
            return;
        }
        PostgresLogPosition to = PostgresLogPosition.of(request.position());
        try (PostgresSnapshot snapshot = open(to)) {
            snapshot.call(connection -> context.verified(connection, to));
            readChanges(snapshot, PostgresLogPosition.of(request.repeatPosition()), to, PostgresLogRun::repeatExpired);
        }
    }

    private PostgresSnapshot open(PostgresLogPosition position) {
        WatchedTables watched = context.watched();
        try {
            return context.source()
                    .snapshot(
                            subscription.entity().origin(),
                            watched.plain() ? List.of() : watched.tables(),
                            writer.cancellation());
        } catch (Problem problem) {
            if (!problem.code().retryable()) {
                // What has gone since the plan may be a gap, and is named more exactly there.
                context.source().call(connection -> context.verified(connection, position));
            }
            throw problem;
        }
    }

    /** Rows of a partition that is not in the log yet could be deleted unseen once they have been delivered. */
    private static void requireSameMembers(PostgresLogPosition planned, PublicationState now) {
        for (int i = 0; i < now.tables().size(); i++) {
            PublishedTable table = now.tables().get(i);
            if (!table.newSince(planned.source().tables().get(i)).isEmpty()) {
                throw Reloads.because(table.name() + " got a new partition or child while it was being read.");
            }
        }
    }

    /** Returns how far it got. */
    private PostgresLogPosition readChanges(
            PostgresSnapshot snapshot, PostgresLogPosition from, PostgresLogPosition to, Supplier<Problem> ifPruned) {
        List<Feed> feeds = context.feeds(to);

        Runnable requireHeld = () -> {
            if (!context.reachesBackTo(from)) {
                throw ifPruned.get();
            }
        };
        if (context.allVersions()) {
            requireHeld.run();
            PostgresLogPosition reached = new VersionReader(context, snapshot, feeds.get(0), from, to, writer).read();
            requireHeld.run();
            return reached;
        }
        ChangedKeys keys = new ChangedKeys(snapshot, writer.cancellation());
        List<ChangedRows> changes = new ArrayList<>();
        for (int i = 0; i < feeds.size(); i++) {
            Feed feed = feeds.get(i);
            String gap = context.chunks()
                    .between(feed.id(), from.horizon(), to.horizon())
                    .gap();
            if (gap != null) {
                throw Reloads.because(gap);
            }
            List<Long> newMembers =
                    to.source().tables().get(i).newSince(from.source().tables().get(i));
            ChangedRows logged = keys.send(
                    FeedSpec.of(feed), reader -> context.chunks().read(feed, from.horizon(), to.horizon(), reader));
            changes.add(snapshot.call(connection -> logged.withAllRowsOf(connection, newMembers)));
        }
        requireHeld.run();
        ChangedKeyReader.read(snapshot, subscription, changes, writer);
        return to;
    }
}
