package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.log.LogReaders;
import dev.tidemark.capture.log.postgres.server.LogRequirements;
import dev.tidemark.capture.log.postgres.server.PublicationState;
import dev.tidemark.capture.log.postgres.server.ReplicationSlot;
import dev.tidemark.capture.postgres.ViewDependencies;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSource;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.JournalStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fixes a run's bounds. They are two positions, which the request and the plan's next position hold already. */
final class PostgresLogPlanner {
    private static final String NO_BOUNDS = "{}";
    private static final String CATCHING_UP = "Waiting for the log's reader to catch up.";

    /** A run that gives up waiting pauses before it looks again, and the reader may arrive meanwhile. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    /** With no more of the log than this to go, a run may open its snapshot before the reader is there. */
    private static final long CLOSE_BEHIND = 16 << 20;

    private final LogContext context;
    private final CaptureRequest request;
    private final PostgresSource source;
    private final LogInstaller installer;

    PostgresLogPlanner(LogContext context, CaptureRequest request) {
        this.context = context;
        this.request = request;
        source = context.source();
        installer = new LogInstaller(context, request.fence());
    }

    /**
     * The position is taken once the journal records every table.
     *
     * @param memo the name of the load, if it has been waiting
     */
    Planning initialLoad(LogReaders readers, @Nullable String memo) {
        UUID load = memo == null ? UUID.randomUUID() : UUID.fromString(memo);
        CapturedSubscription subscription = context.subscription();
        source.call(connection -> {
            LogRequirements.requireServer(connection, source, context.name());
            LogRequirements.lacking(connection, subscription.entity(), context.publication())
                    .ifPresent(grants -> {
                        throw ProblemCode.MISSING_PRIVILEGE.because(grants);
                    });
            return true;
        });
        List<Feed> wanted = installer.wanted(load);
        Optional<String> obstacle = source.call(installer::publish);
        if (obstacle.isPresent()) {
            return new Planning.Waiting(obstacle.get(), load.toString());
        }
        if (context.allVersions() && !awaitReaderBeforeHolding(load)) {
            return new Planning.Waiting(CATCHING_UP, load.toString());
        }
        // Under the lock, so that the release of another subscription either sees this hold or has ended.
        String origin = source.call(connection -> context.publication().locked(connection, locked -> {
                    request.fence().run();
                    hold(load, wanted);
                    return new ReplicationSlot(context.name()).origin(locked);
                }))
                .orElse(null);
        readers.wake();
        try {
            obstacle = installer.settle(context.holds().require(subscription.id(), load), origin);
        } catch (Problem problem) {
            if (problem.code() != ProblemCode.NEEDS_REINIT) {
                throw problem;
            }
            obstacle = Optional.of("Waiting for a new replication slot.");
        }
        return obstacle.<Planning>map(reason -> new Planning.Waiting(reason, load.toString()))
                .orElseGet(() -> firstPosition(load, origin));
    }

    /** @param memo where the log ended when the run was first planned, if it has been waiting for the reader */
    Planning delta(@Nullable String memo) {
        PostgresLogPosition from = PostgresLogPosition.of(request.position());
        if (from.reload() != null) {
            throw Reloads.because(from.reload());
        }
        PublicationState now = source.callPinned(connection -> context.verifiedForDelta(connection, from));
        List<Feed> feeds = context.feeds(from);
        if (!isRecorded(feeds, now)) {
            String reason = cover(from, feeds, now).orElse("New partitions have been published.");
            if (source.isPinned()) {
                // The pinned instant is older than their place in the log.
                throw ProblemCode.INTERRUPTED.because(reason + " Ask again.");
            }
            return new Planning.Waiting(reason, null);
        }
        PostgresLogPosition to = from.movedTo(now);
        // A second attempt would find its rows at a later instant, and so show half of a transaction.
        Plan plan = Plan.of(to.stored(), NO_BOUNDS)
                .selecting(from.pointer(), to.pointer())
                .resumableIf(false);
        boolean changed =
                !now.tables().equals(from.source().tables()) || context.hasChanges(feeds, from.horizon(), to.horizon());
        long asked = memo == null ? now.logEnd() : Long.parseLong(memo);
        if (!context.journals().awaitPosition(context.name(), changed ? asked - CLOSE_BEHIND : asked, PATIENCE)) {
            return new Planning.Waiting(CATCHING_UP, String.valueOf(asked));
        }
        boolean empty = !changed && asked == now.logEnd() && !context.hasChanges(feeds, from.horizon(), to.horizon());
        if (!context.reachesBackTo(from)) {
            throw PostgresLogRun.pruned();
        }
        if (context.allVersions()) {
            requireNoLostMember(from, now);
        }
        return plan.emptyIf(empty);
    }

    Planning repeat() {
        PostgresLogPosition to = PostgresLogPosition.of(request.position());
        Plan plan = Plan.of(null, NO_BOUNDS).resumableIf(!context.allVersions());
        if (request.repeatPosition() == null) {
            return plan.selecting(null, to.pointer());
        }
        PostgresLogPosition from = PostgresLogPosition.of(request.repeatPosition());
        if (!from.load().equals(to.load()) || !context.reachesBackTo(from)) {
            throw PostgresLogRun.repeatExpired();
        }
        return plan.selecting(from.pointer(), to.pointer());
    }

    /** The reader adds each new partition to the feed. It may know one that is newer than the plan, hence the second look. */
    private void requireNoLostMember(PostgresLogPosition from, PublicationState now) {
        List<Long> parts = context.feeds(from).get(0).parts();
        Predicate<PublicationState> lacksOne =
                state -> !state.tables().get(0).members().keySet().containsAll(parts);
        if (lacksOne.test(now) && lacksOne.test(source.call(connection -> context.inspect(connection, List.of())))) {
            throw Reloads.because("A partition or child of "
                    + now.tables().get(0).name() + " came and went since the last run, so the log lacks its versions.");
        }
    }

    /** A new feed of whole rows would take the changes from before its table had FULL for a gap. */
    private boolean awaitReaderBeforeHolding(UUID load) {
        boolean held = context.holds()
                .find(context.subscription().id())
                .filter(hold -> hold.load().equals(load))
                .isPresent();
        if (held
                || context.journals()
                        .find(context.name())
                        .map(JournalStatus::origin)
                        .isEmpty()) {
            return true;
        }
        long end = source.call(connection -> context.inspect(connection, List.of()))
                .logEnd();
        return context.journals().awaitPosition(context.name(), end, PATIENCE);
    }

    /** A hold that this load has made already stays, so that its feeds need not be waited for anew. */
    private void hold(UUID load, List<Feed> wanted) {
        long id = context.subscription().id();
        List<Feed> held = context.holds()
                .find(id)
                .filter(hold -> hold.load().equals(load) && hold.lost() == null)
                .map(context.holds()::feedsOf)
                .orElse(List.of());
        boolean same = held.size() == wanted.size()
                && IntStream.range(0, held.size())
                        .allMatch(i -> held.get(i).spec().equals(wanted.get(i).spec())
                                && held.get(i).parts().containsAll(wanted.get(i).parts()));
        if (!same) {
            context.holds().hold(LogContext.journalOf(context.subscription().entity()), id, load, wanted);
        }
    }

    private Planning firstPosition(UUID load, @Nullable String origin) {
        List<Long> views = context.watched().plain() ? List.of() : views();
        List<Feed> feeds = context.holds()
                .feedsOf(context.holds().require(context.subscription().id(), load));
        PublicationState now = source.call(connection -> context.inspect(connection, views));
        if (origin == null || !origin.equals(now.origin()) || !isRecorded(feeds, now)) {
            return new Planning.Waiting("The tables changed while they were being published.", load.toString());
        }
        Position next = PostgresLogPosition.first(load, context.subscription().versions(), now)
                .stored();
        return Plan.of(next, NO_BOUNDS).selecting(null, next.pointer()).resumableIf(!context.allVersions());
    }

    private List<Long> views() {
        try (PostgresSnapshot snapshot =
                source.snapshot(context.subscription().entity().origin(), new Cancellation())) {
            return ViewDependencies.of(snapshot).views();
        }
    }

    private boolean isRecorded(List<Feed> feeds, PublicationState now) {
        return now.publication() != null
                && IntStream.range(0, feeds.size())
                        .allMatch(i -> feeds.get(i).stage() == Feed.Stage.SETTLED
                                && feeds.get(i)
                                        .parts()
                                        .containsAll(
                                                now.tables().get(i).members().keySet())
                                && context.uncovered(now.tables().get(i)).isEmpty());
    }

    /** Brings new partitions into the log. Returns what it waits for. */
    private Optional<String> cover(PostgresLogPosition from, List<Feed> feeds, PublicationState now) {
        for (int i = 0; i < feeds.size(); i++) {
            Set<Long> members = now.tables().get(i).members().keySet();
            if (!feeds.get(i).parts().containsAll(members)) {
                context.holds().widen(context.name(), feeds.get(i), members);
            }
        }
        return source.call(installer::publish)
                .or(() -> installer.settle(
                        context.holds().require(context.subscription().id(), from.load()), now.origin()));
    }
}
